// ragged_kernels: see ../seeds/compared.h.
#include <fmt/ranges.h>

#include "tests/compiler/random/dice.h"
#include "tests/compiler/random/ragged/kernels.h"
#include "tests/compiler/random/seeds/compared.h"

namespace r600cl::test {
namespace {

std::string run(const Session& cl, cl_program program, const RaggedKernel& ragged, u32 seed) {
  Dice dice(~seed);
  const auto filled = [&](size_t size) {
    std::vector<u8> bytes(size);
    std::ranges::generate(bytes, [&] { return dice.bits(); });
    return cl.buffer(bytes);
  };
  const Buffer in = filled(ragged.buffer_bytes);
  const Buffer out = filled(ragged.buffer_bytes);
  const Buffer counters = filled(4 * kRaggedCounters);
  const Kernel kernel(create(clCreateKernel, program, ragged.name.c_str()));
  std::apply(
      [&](auto... numbers) {
        set_arguments(kernel, in, out, counters, LocalBytes{ragged.scratch_bytes}, numbers...);
      },
      ragged.numbers);
  check(clEnqueueNDRangeKernel(
      cl.queue(), kernel, ragged.dimensions, ragged.global_offset.data(), ragged.global.data(),
      ragged.local[0] != 0 ? ragged.local.data() : nullptr, 0, nullptr, nullptr));
  return checksums_of(cl, {&out, &counters});
}

ComparedKernel generate(u32 seed) {
  const RaggedKernel ragged = ragged_kernel(seed);
  return {fmt::format("{}// global {}, local {}, offset {}, numbers {}\n", ragged.source,
                      ragged.global, ragged.local, ragged.global_offset, ragged.numbers),
          [=](const Session& cl, cl_program program) { return run(cl, program, ragged, seed); }};
}

}  // namespace
}  // namespace r600cl::test

int main(int argc, char** argv) {
  using namespace r600cl::test;
  return run_compared(kRaggedPrelude, generate, {argv + 1, argv + argc});
}
