// The accesses that order_memory remembers as it walks a function.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/backend/analysis/overlap.h"

namespace r600cl::backend {

struct MemoryAccess {
  Footprint place;
  bool writes = false;
  std::optional<ir::AtomicOp> update;  // of an atomic that commutes with its like
  bool is_whole_object = false;        // stands for any bytes of its object
  bool in_every_iteration = false;     // of the innermost loop around it
  u32 loop = 0;                        // the number of that loop
  u32 number = 0;                      // accesses and loops are numbered together, in program order
};

// Once it is large, a new access is widened to its whole object, which keeps the pass linear.
class AccessSet {
 public:
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

  void add(const MemoryAccess& access) {
    const auto covers = [&](const MemoryAccess& other) {
      return other.number == access.number ||
             (other.is_whole_object && other.place.access.space == access.place.access.space &&
              other.place.access.object == access.place.access.object);
    };
    if (std::ranges::any_of(all_, covers)) return;
    MemoryAccess& added = all_.emplace_back(access);
    if (all_.size() <= kMaxExact) return;
    added.is_whole_object = true;
    added.writes = true;
    added.update.reset();
    added.number = ~access.number;  // it no longer stands for that one access
  }

  void add(const AccessSet& more) {
    for (const MemoryAccess& access : more) add(access);
  }

 private:
  static constexpr size_t kMaxExact = 48;

  std::vector<MemoryAccess> all_;
};

}  // namespace r600cl::backend
