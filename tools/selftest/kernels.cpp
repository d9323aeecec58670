#include "tools/selftest/kernels.h"

#include <algorithm>

#include <fmt/format.h>

namespace r600cl::tool {

using namespace opencl;

Words words_of(const WordAt& word, u32 count) {
  Words words(count);
  for (u32 i = 0; i < count; ++i) words[i] = word(i);
  return words;
}

void compare(const Words& actual, const Words& expected) {
  const auto [found, wanted] = std::ranges::mismatch(actual, expected);
  if (found == actual.end()) return;
  size_t wrong = 0;
  for (size_t i = 0; i < actual.size(); ++i) wrong += actual[i] != expected[i] ? 1 : 0;
  throw std::runtime_error(fmt::format("{} of {} words are wrong; word {} is {:08x}, not {:08x}",
                                       wrong, actual.size(), found - actual.begin(), *found,
                                       *wanted));
}

std::string source_of(std::string_view body) {
  return fmt::format(R"(kernel void step(global uint* out, global const uint* in, uint n) {{
                          const uint id = get_global_id(0), lane = get_local_id(0);
                          {}
                        }})",
                     body);
}

Kernel kernel_of(const Session& cl, std::string_view body) {
  return cl.kernel(source_of(body), "step");
}

Words results_of(const Session& cl, cl_kernel kernel, const Words& in, u32 n, u32 work_group_size) {
  const Buffer out = cl.buffer(Words(kItems));
  cl.launch(kernel, {kItems}, {work_group_size}, out, cl.buffer(in), n);
  return cl.read<u32>(out);
}

Check computes(std::string body, WordAt expected, u32 work_group_size) {
  return [body = std::move(body), expected = std::move(expected),
          work_group_size](cl_device_id device) {
    const Session cl(device);
    compare(results_of(cl, kernel_of(cl, body), words_of(input), 7, work_group_size),
            words_of(expected));
  };
}

}  // namespace r600cl::tool
