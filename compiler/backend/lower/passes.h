// The passes that bring a function into the hardware's terms and within its limits.
#pragma once

#include "compiler/backend/ir/function.h"
#include "hardware/family.h"

namespace r600cl::backend {

// A loop of the hardware is only known to make this many trips.
inline constexpr u32 kMaxTrips = 4095;

// How many loops wrap_long_loops puts around it. With two, it outlasts any launch.
inline u32 wrappers_for(const ir::Loop& loop) {
  if (loop.max_trips == 0 || loop.max_trips > kMaxTrips * kMaxTrips) return 2;
  return loop.max_trips > kMaxTrips ? 1 : 0;
}

// Divisions, and multiplications that the chip lacks.
void expand_arithmetic(ir::Function& function, const hw::Chip& chip);

// So that it needs a STACK_SIZE of no more than `stack_size`, once its long loops are wrapped.
void limit_nesting(ir::Function& function, const hw::Chip& chip, u32 stack_size);
void wrap_long_loops(ir::Function& function);

// Assumptions about strides that would spare a function some of its waits.
using Wishes = std::map<u32, ir::Assumption>;
Wishes order_memory(ir::Function& function);
void pair_stores(ir::Function& function);
// `disjoint` as for resolve_aliasing.
void lower_memory(ir::Function& function, const hw::Chip& chip, bool disjoint);

}  // namespace r600cl::backend
