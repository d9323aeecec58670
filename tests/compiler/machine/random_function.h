// Random functions in hardware terms, whose work-items keep out of one another's way.
#pragma once

#include "compiler/backend/ir/function.h"
#include "hardware/family.h"

namespace r600cl::test {

// They are launched as two work-groups of 18 by 4.
inline constexpr std::array<u32, 3> kWorkGroupSize{18, 4, 1};
inline constexpr u32 kGroupItems = 72;
inline constexpr u32 kGroups = 2;
inline constexpr u32 kConstantDwords = 512;

// The slab has three parts of this size: one is only read, one takes stores and one atomics.
inline constexpr u32 kPartDwords = 4096;
// A work-item's own, in the last two parts and in local memory.
inline constexpr u32 kOwnDwords = 16;

// `size` is about the number of its instructions.
backend::ir::Function random_function(u32 seed, const hw::Chip& chip, u32 size);

}  // namespace r600cl::test
