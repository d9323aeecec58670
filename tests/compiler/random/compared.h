// The main function of a program whose output `compare` takes on two devices.
//
// PROGRAM FIRST COUNT   runs the kernels of those seeds on the first device, and prints a line for
//                       each: checksums of its buffers
// PROGRAM SEED          prints the kernel
#pragma once

#include <string>

#include "tests/harness/opencl.h"

namespace r600cl::test {

struct ComparedKernels {
  const char* prelude = "";
  // Sources of different seeds can be joined.
  std::string (*source)(u32 seed) = nullptr;
  // Returns the checksums.
  std::string (*run)(const Session& cl, cl_program program, u32 seed) = nullptr;
};

std::string checksums_of(const Session& cl, std::initializer_list<const Buffer*> buffers);

int run_compared(const ComparedKernels& kernels, int argc, char** argv);

}  // namespace r600cl::test
