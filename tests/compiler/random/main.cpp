// random_kernels FIRST COUNT   runs the kernels of those seeds on the first device, and prints a
//                              line for each: checksums of its buffers
// random_kernels SEED          prints the kernel
#include <fmt/format.h>
#include <zlib.h>

#include "tests/compiler/random/expressions.h"
#include "tests/compiler/random/generator.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

constexpr u32 kGroups = 2;
// Much of a build's time does not depend on its size.
constexpr u32 kKernelsPerProgram = 10;
// PoCL 3.1's abs is undefined for the least value of a signed type, so it adds up two halves.
constexpr const char* kPrelude = R"(
#ifdef POCL_DEVICE_ADDRESS_BITS
#undef abs
#define abs(x) ({ __typeof__(x) whole = (x), zero = 0; \
  (__typeof__(_cl_abs(whole)))(_cl_abs(hadd(whole, zero)) + _cl_abs(rhadd(whole, zero))); })
#endif
)";

std::string run(const Session& cl, cl_program program, const RandomKernel& random, u32 seed) {
  Dice dice(~seed);
  const auto filled = [&](u32 count) {
    std::vector<u32> words(count);
    for (u32& word : words) {
      word =
          dice.one_in(6) ? dice.pick({0U, 1U, ~0U, 0x80000000, 0x7FFFFFFFU, 0xFFFFU}) : dice.bits();
    }
    return cl.buffer(words);
  };
  const u32 items = kGroups * random.work_group_size;
  const Buffer results = filled(items * kResultsPerItem);
  const Buffer in = filled(kInputWords);
  const Buffer mixed = filled(items * kMixedPerItem);
  const Buffer words = filled(items * kWordsPerItem);
  const Buffer more_words = filled(items * kWordsPerItem);
  const Buffer counters = filled(kCounters);
  const u32 p = dice.bits() >> dice.below(32);
  const u32 q = dice.below(100);
  const Kernel kernel(create(clCreateKernel, program, random.name.c_str()));
  cl.launch(kernel, {items}, {random.work_group_size}, results, in, mixed, words,
            dice.one_in(3) ? words : more_words, counters, LocalBytes{4 * random.work_group_size},
            p, q);

  std::string checksums;
  for (const Buffer* buffer : {&results, &mixed, &words, &more_words, &counters}) {
    const std::vector<u8> bytes = cl.read<u8>(*buffer);
    checksums += fmt::format(" {:08x}", crc32(0, bytes.data(), bytes.size()));
  }
  return checksums;
}

// After a failure, each kernel is tried alone, so that the report names the right one.
bool run_all(u32 first, u32 count) {
  std::string report;
  try {
    const Session cl(find_devices("").front());
    std::vector<RandomKernel> kernels;
    std::string source = kPrelude;
    for (u32 i = 0; i < count; ++i) source += kernels.emplace_back(random_kernel(first + i)).source;
    const Program program = cl.program(source, "-w");
    for (u32 i = 0; i < count; ++i) {
      report += fmt::format("{}:{}\n", first + i, run(cl, program, kernels[i], first + i));
    }
  } catch (const OpenClError& error) {
    if (count == 1) fmt::print("{}: {}\n", first, error.what());
    for (u32 i = 0; count > 1 && i < count; ++i) run_all(first + i, 1);
    return false;
  }
  fmt::print("{}", report);
  return std::fflush(stdout) == 0;
}

}  // namespace
}  // namespace r600cl::test

int main(int argc, char** argv) {
  using namespace r600cl::test;
  if (argc != 2 && argc != 3) {
    fmt::print(stderr, "usage: random_kernels SEED | random_kernels FIRST COUNT\n");
    return 2;
  }
  const r600cl::u32 first = std::stoul(argv[1]);
  if (argc == 2) {
    fmt::print("{}", random_kernel(first).source);
    return 0;
  }
  const r600cl::u32 end = first + std::stoul(argv[2]);
  bool all_ran = true;
  for (r600cl::u32 seed = first; seed < end; seed += kKernelsPerProgram) {
    all_ran &= run_all(seed, std::min(kKernelsPerProgram, end - seed));
  }
  return all_ran ? 0 : 1;
}
