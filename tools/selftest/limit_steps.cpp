// The chip's resources, used to the full.
#include <algorithm>

#include <fmt/format.h>

#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

using namespace opencl;

// Enough wavefronts for every SIMD, and so for all their slots in the return buffer.
void full_chip(cl_device_id device) {
  constexpr u32 kTickets = 1 << 16;
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kTickets + 1));
  const Kernel kernel = kernel_of(cl, "out[id] = atomic_inc(out + n);");
  cl.launch(kernel, {kTickets}, {256}, out, out, kTickets);
  Words tickets = cl.read<u32>(out);
  std::ranges::sort(tickets);
  compare(tickets, words_of(std::identity(), kTickets + 1));
}

// Bytes or words all over the buffer, up to its last: no witness shows so large a RAT at work.
Check spans_largest_buffer(std::string_view type, u32 type_bytes) {
  return [=](cl_device_id device) {
    const Session cl(device);
    const auto bytes = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    const auto stride = static_cast<u32>(bytes / type_bytes / kItems);
    const Buffer large = cl.buffer(bytes), out = cl.buffer(Words(kItems));
    const auto element = [&](const char* buffer) {
      return fmt::format("((global {}*){})[id * n + n - 1]", type, buffer);
    };
    cl.launch(kernel_of(cl, element("out") + " = in[id];"), {kItems}, {kWorkGroupSize}, large,
              cl.buffer(words_of(input)), stride);
    cl.launch(kernel_of(cl, "out[id] = " + element("in") + ";"), {kItems}, {kWorkGroupSize}, out,
              large, stride);
    compare(cl.read<u32>(out),
            words_of([&](u32 id) { return input(id) & ~0U >> (32 - 8 * type_bytes); }));
  };
}

// Every dword of the 32 KiB is written by one wavefront and read by another.
constexpr const char* kFillsLocalMemory = R"(
    local uint all[32][256];
    for (uint row = 0; row < 32; row++) all[row][lane] = in[id] >> row;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (uint row = 0; row < 32; row++) sum += all[row][lane ^ 255];
    out[id] = sum;)";

u32 sum_of_rows(u32 id) {
  u32 sum = 0;
  for (u32 row = 0; row < 32; ++row) sum += input(id ^ 255) >> row;
  return sum;
}

}  // namespace

Steps limit_steps() {
  return {
      {"full-chip", full_chip, "Can compute have all of the chip's wavefronts?"},
      {"largest-buffer", spans_largest_buffer("uint", 4),
       "Does a RAT reach the end of the largest buffer?"},
      {"last-byte", spans_largest_buffer("uchar", 1), "Does a store of a byte reach as far?"},
      {"all-local-memory", computes(kFillsLocalMemory, sum_of_rows, 256),
       "Can a work-group have all 32,768 bytes of local memory?"},
  };
}

}  // namespace r600cl::tool
