#include "tests/compiler/random/seeds/batches.h"

#include <fmt/format.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

bool passes(const Batches& batches, u32 first, u32 count) {
  try {
    return batches.run(first, count);
  } catch (const OpenClError& error) {
    fmt::print("{} to {}: {}\n", first, first + count - 1, error.what());
    for (u32 i = 0; count > 1 && i < count; ++i) passes(batches, first + i, 1);
    return false;
  }
}

}  // namespace

int run_batches(const Batches& batches, std::span<char* const> arguments) {
  if (arguments.empty() || arguments.size() > 2) {
    fmt::print(stderr, "expected SEED, or FIRST COUNT\n");
    return 2;
  }
  const u32 first = std::stoul(arguments[0]);
  if (arguments.size() == 1) {
    fmt::print("{}", batches.source(first));
    return 0;
  }
  const u32 end = first + std::stoul(arguments[1]);
  bool all_passed = true;
  for (u32 seed = first; seed < end; seed += batches.kernels_per_program) {
    all_passed &= passes(batches, seed, std::min(batches.kernels_per_program, end - seed));
    all_passed &= std::fflush(stdout) == 0;
  }
  return all_passed ? 0 : 1;
}

}  // namespace r600cl::test
