// random_kernels: see seeds/compared.h.
#include "tests/compiler/random/expressions.h"
#include "tests/compiler/random/generator.h"
#include "tests/compiler/random/seeds/compared.h"

namespace r600cl::test {
namespace {

constexpr u32 kGroups = 2;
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
  return checksums_of(cl, {&results, &mixed, &words, &more_words, &counters});
}

ComparedKernel generate(u32 seed) {
  const RandomKernel random = random_kernel(seed);
  return {random.source,
          [=](const Session& cl, cl_program program) { return run(cl, program, random, seed); }};
}

}  // namespace
}  // namespace r600cl::test

int main(int argc, char** argv) {
  using namespace r600cl::test;
  return run_compared(kPrelude, generate, {argv + 1, argv + argc});
}
