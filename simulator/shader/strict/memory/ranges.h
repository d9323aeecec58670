// Ranges of host memory, which may belong to different objects.
#pragma once

#include <algorithm>
#include <vector>

#include "simulator/shader/state/dispatch.h"

namespace r600cl::sim {

using ConstMemory = std::span<const std::byte>;

inline uintptr_t address_of(const std::byte* byte) { return reinterpret_cast<uintptr_t>(byte); }

inline bool overlap(ConstMemory a, ConstMemory b) {
  const uintptr_t a_start = address_of(a.data());
  const uintptr_t b_start = address_of(b.data());
  return std::max(a_start, b_start) < std::min(a_start + a.size(), b_start + b.size());
}

// A few ranges that are read often and should never be written. Comparing each write with them is
// cheaper than searching the shadow memory at each read.
class WatchedRanges {
 public:
  void clear() {
    intact_.clear();
    written_.clear();
  }
  void watch(ConstMemory range) { intact_.push_back(range); }

  void note_write(ConstMemory target) {
    if (intact_.empty()) return;
    std::erase_if(intact_, [&](ConstMemory range) {
      if (!overlap(range, target)) return false;
      written_.push_back(range);
      return true;
    });
  }

  bool any_is_written() const { return !written_.empty(); }
  // Of a part of a watched range. False is certain.
  bool may_be_written(ConstMemory part) const {
    return std::ranges::any_of(written_, [&](ConstMemory range) { return overlap(range, part); });
  }

 private:
  std::vector<ConstMemory> intact_;
  std::vector<ConstMemory> written_;
};

}  // namespace r600cl::sim
