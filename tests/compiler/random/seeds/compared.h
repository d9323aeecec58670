// The main function of a program whose output `compare` takes on two devices. It runs kernels on
// the first device, and prints a line for each: checksums of its buffers. batches.h has its
// arguments.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "tests/harness/opencl.h"

namespace r600cl::test {

struct ComparedKernel {
  // Sources of different seeds can be joined.
  std::string source;
  // Returns the checksums.
  std::function<std::string(const Session& cl, cl_program program)> run;
};

std::string checksums_of(const Session& cl, std::initializer_list<const Buffer*> buffers);

// The prelude stands once in each program.
int run_compared(const char* prelude, ComparedKernel (*generate)(u32 seed),
                 std::span<char* const> arguments);

}  // namespace r600cl::test
