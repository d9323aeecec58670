// Submissions, transfers, and the state that a dispatch starts from.
#include <algorithm>

#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

using namespace opencl;

void fence(cl_device_id device) {
  const Session cl(device);
  const Buffer buffer = cl.buffer(sizeof(u32));
  const u32 value = 0x600C1;
  check(clEnqueueFillBuffer(cl.queue(), buffer, &value, sizeof value, 0, sizeof value, 0, nullptr,
                            nullptr));
  cl.finish();
}

void copy(cl_device_id device) {
  const Session cl(device);
  const Words source = words_of(input, 1 << 20);
  Words expected(source.size());
  const Buffer target = cl.buffer(expected);
  const size_t bytes = source.size() * sizeof(u32) - 9;
  check(
      clEnqueueCopyBuffer(cl.queue(), cl.buffer(source), target, 1, 6, bytes, 0, nullptr, nullptr));
  std::copy_n(reinterpret_cast<const u8*>(source.data()) + 1, bytes,
              reinterpret_cast<u8*>(expected.data()) + 6);
  compare(cl.read<u32>(target), expected);
}

void three_dimensions(cl_device_id device) {
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kItems));
  const Kernel kernel = kernel_of(cl, R"(uint y = get_global_id(1), z = get_global_id(2);
                                         out[id + 8 * y + 64 * z] = id | y << 8 | z << 16;)");
  cl.launch(kernel, {8, 8, 8}, {4, 2, 4}, out, out, 0U);
  compare(cl.read<u32>(out),
          words_of([](u32 i) { return i % 8 | (i / 8 % 8) << 8 | (i / 64) << 16; }));
}

void chained_launches(cl_device_id device) {
  const Session cl(device, CL_QUEUE_PROFILING_ENABLE);
  const std::array buffers = {cl.buffer(words_of(input)), cl.buffer(Words(kItems))};
  const Kernel kernel = kernel_of(cl, "out[id] = in[id ^ 511] + n;");
  Event last;
  for (u32 launch = 0; launch < 100; ++launch) {
    set_arguments(kernel, buffers[1 - launch % 2], buffers[launch % 2], launch);
    last = cl.enqueue(kernel, {kItems}, {kWorkGroupSize});
  }
  compare(cl.read<u32>(buffers[0]), words_of([](u32 id) { return input(id) + 4950; }));
  const auto time = [&](cl_profiling_info name) {
    return query<cl_ulong>(clGetEventProfilingInfo, last, name);
  };
  if (time(CL_PROFILING_COMMAND_END) < time(CL_PROFILING_COMMAND_START)) {
    throw std::runtime_error("the timestamps run backwards");
  }
}

// No state changes between these dispatches, so little is written between them.
void repeated_launches(cl_device_id device) {
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kItems));
  const Kernel kernel = kernel_of(cl, "out[id] += id + n;");
  set_arguments(kernel, out, out, 7U);
  for (u32 launch = 0; launch < 100; ++launch) cl.enqueue(kernel, {kItems}, {kWorkGroupSize});
  compare(cl.read<u32>(out), words_of([](u32 id) { return 100 * (id + 7); }));
}

// The copies follow their launches in one submission, with only our own flush between.
void copied_stores(cl_device_id device) {
  constexpr u32 kLaunches = 32;
  constexpr size_t kBytes = kItems * sizeof(u32);
  const Session cl(device);
  const Buffer out = cl.buffer(kBytes), copies = cl.buffer(kLaunches * kBytes);
  const Kernel kernel = kernel_of(cl, "out[id] = id + n;");
  for (u32 launch = 0; launch < kLaunches; ++launch) {
    set_arguments(kernel, out, out, launch * kItems);
    cl.enqueue(kernel, {kItems}, {kWorkGroupSize});
    check(clEnqueueCopyBuffer(cl.queue(), out, copies, 0, launch * kBytes, kBytes, 0, nullptr,
                              nullptr));
  }
  compare(cl.read<u32>(copies), words_of(std::identity(), kLaunches * kItems));
}

}  // namespace

Steps submission_steps() {
  return {
      {"fence", fence},
      {"copy", copy},
      {"store", computes("out[id] = id;", [](u32 id) { return id; }),
       "Does a dispatch run with the state that AMD's guide and Mesa prescribe?"},
      {"load", computes("out[id] = in[id ^ 1] + n;", [](u32 id) { return input(id ^ 1) + 7; })},
      {"dimensions", three_dimensions},
      {"launches", chained_launches, "Does each dispatch of a submission get its own arguments?"},
      {"repeats", repeated_launches,
       "Does a dispatch run on the state that is sent, or left, after another?"},
      {"flushes", copied_stores, "Does the flush after a dispatch wait for its cacheless stores?"},
  };
}

}  // namespace r600cl::tool
