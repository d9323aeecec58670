// The command line of a program that runs random kernels.
//
// FIRST COUNT   runs the kernels of those seeds
// SEED          prints the kernel
#pragma once

#include <functional>
#include <span>
#include <string>

#include "support/types.h"

namespace r600cl::test {

struct Batches {
  // Kernels share a program, as much of a build's time does not depend on its size.
  u32 kernels_per_program = 1;
  std::function<std::string(u32 seed)> source;
  // Returns whether all passed. After an OpenClError each is tried alone, to name the right one.
  std::function<bool(u32 first, u32 count)> run;
};

// Returns the exit status.
int run_batches(const Batches& batches, std::span<char* const> arguments);

}  // namespace r600cl::test
