// Random kernels that have one right result, and are C after a few macros. Each text defines
//
//   kernel void kSEED(global uint* out, global const uint* in, uchar salt, ArgumentSEED argument)
//
// Texts of different seeds can be joined.
#pragma once

#include <string>

#include "support/types.h"

namespace r600cl::test {

inline constexpr u32 kItems = 64;  // in one work-group
inline constexpr u32 kOutputsPerItem = 8;
inline constexpr u32 kInputs = 4096;

// Any control-flow graph: gotos, and cases of a switch, into and out of loops and branches.
std::string random_graph(u32 seed);

// Nested structs and unions by value: as the kernel's argument, and into and out of functions.
std::string random_aggregate(u32 seed);

}  // namespace r600cl::test
