// Widens an image from three channels to four, and compares it with the same work done on the host.
#include "example.h"

namespace {

constexpr cl_uint kColumns = 633;
constexpr cl_uint kRows = 475;
constexpr cl_uint kResultStep = 640;    // pixels from one row of the result to the next
constexpr cl_ushort kPadding = 0xFFFF;  // must survive between the rows

std::vector<cl_ushort> widen_on_host(const std::vector<cl_ushort>& source) {
  std::vector<cl_ushort> result(4 * kResultStep * kRows, kPadding);
  for (size_t pixel = 0; pixel < kColumns * kRows; ++pixel) {
    const size_t target = pixel / kColumns * kResultStep + pixel % kColumns;
    for (size_t channel = 0; channel < 4; ++channel) {
      result[4 * target + channel] = channel < 3 ? source[3 * pixel + channel] : 0;
    }
  }
  return result;
}

}  // namespace

int main() {
  std::vector<cl_ushort> source(3 * kColumns * kRows);
  for (size_t i = 0; i < source.size(); ++i) source[i] = static_cast<cl_ushort>(i * 40503);
  std::vector<cl_ushort> result(4 * kResultStep * kRows, kPadding);

  Example example("widen_image");
  example.set_buffer(0, source);
  cl_mem result_buffer = example.set_buffer(1, result);
  example.set_argument(2, kColumns);
  example.set_argument(3, kResultStep);
  const std::array<size_t, 2> range = {kResultStep, kRows};
  check(clEnqueueNDRangeKernel(example.queue, example.kernel, 2, nullptr, range.data(), nullptr, 0,
                               nullptr, nullptr),
        "launching the kernel");
  example.read(result_buffer, result);

  if (result != widen_on_host(source)) fail("  the image differs from the host's");
  std::printf("  %u x %u pixels verified against the host\n", kColumns, kRows);
}
