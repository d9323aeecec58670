// What keeps a long kernel from holding the card.
#include <fmt/format.h>

#include "tools/selftest/edited_code.h"
#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

using namespace opencl;

// Runs one work-group, and gives the time that it took on the card.
template <class... Arguments>
double microseconds_of(const Session& cl, cl_kernel kernel, size_t items,
                       const Arguments&... arguments) {
  set_arguments(kernel, arguments...);
  const Event event = cl.enqueue(kernel, {items}, {items});
  Session::wait(event);
  const auto at = [&](cl_profiling_info name) {
    return query<cl_ulong>(clGetEventProfilingInfo, event, name);
  };
  return static_cast<double>(at(CL_PROFILING_COMMAND_END) - at(CL_PROFILING_COMMAND_START)) / 1000;
}

// Each popcount becomes a reading of the clock.
constexpr const char* kTimesItself = R"(
    uint x = in[id], first = 0, now = 0;
    for (uint i = 0; i < n; i++) {
      now = popcount(x);
      first = i == 0 ? now : first;
      x = x * 1664525 + now;
    }
    out[id] = now - first;)";

std::string shader_clock(cl_device_id device) {
  const Session cl(device, CL_QUEUE_PROFILING_ENABLE);
  const Kernel kernel = edited_kernel(cl, kTimesItself, for_each_alu([](hw::AluInstruction& alu) {
                                        if (alu.op != hw::AluOp::BcntInt) return;
                                        alu.op = hw::AluOp::Mov;
                                        alu.src[0] = {.sel = hw::sel::kTimeLo};
                                      }));
  const Buffer out = cl.buffer(Words(1));
  const double microseconds = microseconds_of(cl, kernel, 1, out, cl.buffer(Words(1)), 20'000U);
  const double megahertz = cl.read<u32>(out)[0] / microseconds;
  const auto rated = query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  std::string answer = fmt::format("{:.0f} MHz, and the engine is rated at {}", megahertz, rated);
  // An idle card may run at a fifth of its rate. A clock much slower would stretch the time slices.
  if (megahertz < rated / 8.0 || megahertz > rated * 2.0) throw std::runtime_error(answer);
  return answer;
}

// The trip count comes from memory, so nothing proves it short. `in` holds zeros after that.
constexpr const char* kRunsLong = R"(
    local uint ring[96];
    uint value = id, at = 1;
    for (uint round = 0; round < n; round++) {
      for (uint i = 0; i < in[0]; i++) at = in[in[in[in[at] + 1] + 1] + 1] + 1;
      ring[lane] = value + at;
      barrier(CLK_LOCAL_MEM_FENCE);
      value = ring[(lane + 33) % 96] * 3;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[id] = value;)";

// A short run tells how many rounds outlast the longest time slice, which is 100 ms.
void resuming(cl_device_id device) {
  constexpr u32 kRing = 96;
  constexpr u32 kFewRounds = 4;
  const Session cl(device, CL_QUEUE_PROFILING_ENABLE);
  const Kernel kernel = kernel_of(cl, kRunsLong);
  const Buffer out = cl.buffer(Words(kRing)), in = cl.buffer(Words{100, 0});
  const double round_us = microseconds_of(cl, kernel, kRing, out, in, kFewRounds) / kFewRounds;
  const auto rounds = static_cast<u32>(150'000 / round_us);
  microseconds_of(cl, kernel, kRing, out, in, rounds);

  Words values = words_of(std::identity(), kRing);
  for (u32 round = 0; round < rounds; ++round)
    values = words_of([&](u32 lane) { return (values[(lane + 33) % kRing] + 1) * 3; }, kRing);
  compare(cl.read<u32>(out), values);
}

// An endless kernel that is made blind to the clock never suspends itself.
void recovery_from_a_hang(cl_device_id device) {
  const Edit stop_clock = for_each_alu([](hw::AluInstruction& alu) {
    if (alu.src[0].sel == hw::sel::kTimeLo) alu.src[0].sel = hw::sel::kZero;
  });
  try {
    const Session cl(device);
    results_of(cl, edited_kernel(cl, "while (in[0] != n) atomic_inc(out + id);", stop_clock));
  } catch (const OpenClError& error) {
    if (error.code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) throw;
  }
  computes("out[id] = in[id];", input)(device);
}

}  // namespace

Steps preemption_steps() {
  return {
      {"clock", Probe{shader_clock}, "At what rate does the shader's clock count?"},
      {"resume", resuming,
       "Does a suspended work-group go on with its registers and local memory?"},
      {"hang-recovery", recovery_from_a_hang, "Does the card work again after a reset?", true},
  };
}

}  // namespace r600cl::tool
