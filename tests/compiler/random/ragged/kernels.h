// Kernels in the styles that tuning changes most, each with a launch of awkward sizes.
#pragma once

#include <array>
#include <string>

#include "support/types.h"

namespace r600cl::test {

// What must stand once before the sources of any number of kernels.
extern const char* const kRaggedPrelude;

// The kernel is `NAME(in, out, counters, scratch, width, height, depth, pitch, offset, radius)`.
struct RaggedKernel {
  std::string name;
  std::string source;
  u32 dimensions = 1;
  std::array<size_t, 3> global{1, 1, 1};
  std::array<size_t, 3> local{};  // zeros let the driver choose
  std::array<size_t, 3> global_offset{};
  std::array<int, 6> numbers{};  // the last six arguments
  size_t buffer_bytes = 0;
  size_t scratch_bytes = 4;
};

inline constexpr size_t kRaggedCounters = 16;

RaggedKernel ragged_kernel(u32 seed);

}  // namespace r600cl::test
