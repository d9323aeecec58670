#include "tests/compiler/random/compared.h"

#include <fmt/format.h>
#include <zlib.h>

namespace r600cl::test {
namespace {

// Much of a build's time does not depend on its size.
constexpr u32 kKernelsPerProgram = 10;

// After a failure, each kernel is tried alone, so that the report names the right one.
bool run_all(const ComparedKernels& kernels, u32 first, u32 count) {
  std::string report;
  try {
    const Session cl(find_devices("").front());
    std::string source = kernels.prelude;
    for (u32 seed = first; seed < first + count; ++seed) source += kernels.source(seed);
    const Program program = cl.program(source, "-w");
    for (u32 seed = first; seed < first + count; ++seed)
      report += fmt::format("{}:{}\n", seed, kernels.run(cl, program, seed));
  } catch (const OpenClError& error) {
    if (count == 1) fmt::print("{}: {}\n", first, error.what());
    for (u32 i = 0; count > 1 && i < count; ++i) run_all(kernels, first + i, 1);
    return false;
  }
  fmt::print("{}", report);
  return std::fflush(stdout) == 0;
}

}  // namespace

std::string checksums_of(const Session& cl, std::initializer_list<const Buffer*> buffers) {
  std::string checksums;
  for (const Buffer* buffer : buffers) {
    const std::vector<u8> bytes = cl.read<u8>(*buffer);
    checksums += fmt::format(" {:08x}", crc32(0, bytes.data(), bytes.size()));
  }
  return checksums;
}

int run_compared(const ComparedKernels& kernels, int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    fmt::print(stderr, "usage: {0} SEED | {0} FIRST COUNT\n", argv[0]);
    return 2;
  }
  const u32 first = std::stoul(argv[1]);
  if (argc == 2) {
    fmt::print("{}{}", kernels.prelude, kernels.source(first));
    return 0;
  }
  const u32 end = first + std::stoul(argv[2]);
  bool all_ran = true;
  for (u32 seed = first; seed < end; seed += kKernelsPerProgram)
    all_ran &= run_all(kernels, seed, std::min(kKernelsPerProgram, end - seed));
  return all_ran ? 0 : 1;
}

}  // namespace r600cl::test
