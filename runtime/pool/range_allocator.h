#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "support/types.h"

namespace r600cl::pool {

// Hands out parts of [begin, end) by best fit, in logarithmic time. Free neighbours are joined.
class RangeAllocator {
 public:
  RangeAllocator(u64 begin, u64 end);

  // The offset of a new range, or nothing if no hole is large enough. `bytes` is not zero.
  std::optional<u64> allocate(u64 bytes);

  // Allocates no host memory, so that a destructor can call it.
  void free(u64 offset) noexcept;

 private:
  using Holes = std::set<std::pair<u64, u64>>;  // size, offset

  struct Range {
    u64 bytes = 0;
    Holes::node_type entry;  // a range in use keeps the entry that it will have among the holes

    bool is_hole() const { return entry.empty(); }
  };

  void add_hole(u64 offset, u64 bytes);

  std::map<u64, Range> ranges_;  // by offset, with no gaps
  Holes holes_;
};

}  // namespace r600cl::pool
