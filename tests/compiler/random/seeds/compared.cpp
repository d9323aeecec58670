#include "tests/compiler/random/seeds/compared.h"

#include <fmt/format.h>
#include <zlib.h>

#include "tests/compiler/random/seeds/batches.h"

namespace r600cl::test {

std::string checksums_of(const Session& cl, std::initializer_list<const Buffer*> buffers) {
  std::string checksums;
  for (const Buffer* buffer : buffers) {
    const std::vector<u8> bytes = cl.read<u8>(*buffer);
    checksums += fmt::format(" {:08x}", crc32(0, bytes.data(), bytes.size()));
  }
  return checksums;
}

int run_compared(const char* prelude, ComparedKernel (*generate)(u32 seed),
                 std::span<char* const> arguments) {
  const auto source_of = [&](u32 seed) { return prelude + generate(seed).source; };
  const auto run = [&](u32 first, u32 count) {
    std::vector<ComparedKernel> kernels;
    std::string source = prelude;
    for (u32 i = 0; i < count; ++i) source += kernels.emplace_back(generate(first + i)).source;
    const Session cl(find_devices("").front());
    const Program program = cl.program(source, "-w");
    std::string report;
    for (u32 i = 0; i < count; ++i)
      report += fmt::format("{}:{}\n", first + i, kernels[i].run(cl, program));
    fmt::print("{}", report);
    return true;
  };
  return run_batches({.kernels_per_program = 10, .source = source_of, .run = run}, arguments);
}

}  // namespace r600cl::test
