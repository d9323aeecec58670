// Long launches, on a card that takes one second of modelled time for a hang.
#include <gtest/gtest.h>

#include "tests/harness/ioctl_tap.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

// Chasing a pointer takes long on the card and little in the simulator. The local memory keeps a
// SIMD to one group at a time.
constexpr const char* kSource = R"(
    #define FOUR(step) step step step step
    #define CHASE(name, parameter, trips)                                                  \
      kernel void name(global const uint* next, global uint* out, local uint* room, parameter) { \
        uint at = 0;                                                                       \
        _Pragma("nounroll")                                                                \
        for (uint i = 0; i < (trips); ++i) { FOUR(FOUR(FOUR(at = next[at];))) }            \
        room[0] = at;                                                                      \
        out[get_global_id(0)] += room[0] + 1;                                              \
      }
    CHASE(by_argument, uint count, count)
    CHASE(by_range, uint2 range, range.y - range.x)
    CHASE(by_buffer, global const uint* count, *count)
    CHASE(by_position, uint count, count * get_group_id(0) / get_num_groups(0))
    CHASE(past_a_cliff, uint count, get_group_id(0) < get_num_groups(0) / 4 * 3 ? 1 : count)
    kernel void store(global uint* word, uint value) { *word = value; })";

constexpr double kMs = 1e6;

class Pace : public testing::Test {
 protected:
  static constexpr size_t kRounds = 32;

  Pace() {
    // Times one work-item, in a program of its own so that the driver learns nothing from it.
    const Kernel probe = cl.kernel(kSource, "by_argument");
    const Buffer scratch = cl.buffer(std::vector<u32>(1));
    set_arguments(probe, next, scratch, kRoom, 100U);
    trip_ns = duration(cl.enqueue(probe, {1}, {1})) / 100;
  }

  Kernel kernel(const char* name) const { return Kernel(create(clCreateKernel, program, name)); }
  u32 trips_for(double launch_ns) const { return static_cast<u32>(launch_ns / kRounds / trip_ns); }

  template <class Count>
  Event enqueue(const Kernel& chase, const Count& count) {
    set_arguments(chase, next, out, kRoom, count);
    ++launches;
    return cl.enqueue(chase, {groups}, {1});
  }

  static double duration(const Event& event) {
    Session::wait(event);
    const auto at = [&](cl_profiling_info name) {
      return query<cl_ulong>(clGetEventProfilingInfo, event, name);
    };
    return static_cast<double>(at(CL_PROFILING_COMMAND_END) - at(CL_PROFILING_COMMAND_START));
  }

  void TearDown() override { EXPECT_EQ(cl.read<u32>(out), std::vector<u32>(groups, launches)); }

  static constexpr LocalBytes kRoom{20 * kKiB};
  Session cl{find_devices().front(), CL_QUEUE_PROFILING_ENABLE};
  Program program = cl.program(kSource);
  size_t groups =
      kRounds * query<cl_uint>(clGetDeviceInfo, cl.device(), CL_DEVICE_MAX_COMPUTE_UNITS);
  Buffer next = cl.buffer(std::vector<u32>(1));
  Buffer out = cl.buffer(std::vector<u32>(groups));
  double trip_ns = 0;
  u32 launches = 0;
};

using LongPace = Pace;

TEST_F(Pace, AFirstLaunchOfThreeSecondsFinishes) {
  const Traffic before = traffic();
  EXPECT_GT(duration(enqueue(kernel("by_argument"), trips_for(3100 * kMs))), 3000 * kMs);
  EXPECT_GE((traffic() - before).submissions, 25);
}

TEST_F(Pace, SoDoesOneAfterCheapLaunches) {
  const Kernel chase = kernel("by_argument");
  for (u32 trips = 0; trips < 20; ++trips) duration(enqueue(chase, trips));
  EXPECT_GT(duration(enqueue(chase, trips_for(3100 * kMs))), 3000 * kMs);
}

TEST_F(Pace, SoDoAHundredQueuedLaunchesOfThirtyMilliseconds) {
  const Kernel chase = kernel("by_argument");
  std::vector<Event> events;
  for (int i = 0; i < 100; ++i) events.push_back(enqueue(chase, trips_for(32 * kMs)));
  for (const Event& event : events) EXPECT_GT(duration(event), 30 * kMs);
}

TEST_F(Pace, ATripCountThatAnotherKernelStoresIsNotTrusted) {
  const Kernel chase = kernel("by_buffer"), store = kernel("store");
  const Buffer count = cl.buffer(4);
  cl.launch(store, {1}, {1}, count, 1U);
  for (int i = 0; i < 3; ++i) duration(enqueue(chase, count));
  cl.launch(store, {1}, {1}, count, trips_for(1200 * kMs));
  EXPECT_GT(duration(enqueue(chase, count)), 1000 * kMs);
}

TEST_F(Pace, NorIsARangeWhoseEndsHaveHardlyMoved) {
  const Kernel chase = kernel("by_range");
  constexpr u32 kFirst = 1'000'000;
  duration(enqueue(chase, std::array{kFirst, kFirst + 1}));
  EXPECT_GT(duration(enqueue(chase, std::array{kFirst, kFirst + trips_for(1200 * kMs)})),
            1000 * kMs);
}

TEST_F(Pace, AKnownLaunchIsNotSplitWhenOnlyItsDataChanges) {
  const Kernel chase = kernel("by_argument");
  duration(enqueue(chase, 16U));
  const Traffic before = traffic();
  for (u32 i = 0; i < 10; ++i) enqueue(chase, 16 + i % 2);
  cl.finish();
  EXPECT_EQ((traffic() - before).dispatches, 10);
}

// The compiler's bound spares a short launch its trial, and is high enough to split a long one.
TEST_F(Pace, CountedLoopsAreForeseen) {
  const std::array loops = {
      "for (int i = 0; i < n; ++i)",
      "for (uint i = n; i != 0; --i)",
      "for (uint i = id; i < n * 64; i += get_global_size(0))",
      "for (int i = 0; i < n / 16; ++i) for (int j = 0; j < 16 + one; ++j)",
      "for (int i = id; i < min(n + id, 1 << 30); ++i)",
      "for (int i = n, step = -one; i > 0; i += step)",
      "for (uint d = 1; d < n; d <<= 1) for (int i = 0; i < n / 8; ++i)",
      "for (int i = 0; i < n && at != 5; ++i) if (i == one - 2) break; else",
      "for (global const uint* p = next; p != next + n; ++p)",
  };
  const Buffer sink = cl.buffer(4);
  for (const std::string loop : loops) {
    const Kernel counted = cl.kernel(R"(
        kernel void counted(global const uint* next, global uint* sink, int n, int one) {
          const int id = get_global_id(0);
          uint at = 0;
          if (next[0] == 0 && n > 100) return;
          )" + loop + R"( at = next[at];
          if (at != 0) *sink = at;
        })",
                                     "counted");
    const auto dispatches = [&](cl_int count) {
      const Traffic before = traffic();
      cl.launch(counted, {64}, {1}, next, sink, count, 1);
      return (traffic() - before).dispatches;
    };
    EXPECT_EQ(dispatches(50), 1) << loop;
    EXPECT_GT(dispatches(100'000), 1) << loop;
  }
}

TEST_F(Pace, AFlushIsEnoughToSendTheLaterPieces) {
  const Traffic before = traffic();
  enqueue(kernel("by_buffer"), cl.buffer(std::vector<u32>{10}));
  check(clFlush(cl.queue()));
  const auto pieces = [&] { return (traffic() - before).dispatches; };
  for (int wait = 0; wait < 30'000 && pieces() < 3; ++wait) usleep(1000);
  EXPECT_GE(pieces(), 3);
}

TEST_F(LongPace, GroupsMayGrowDearer) {
  EXPECT_GT(duration(enqueue(kernel("by_position"), trips_for(6200 * kMs))), 3000 * kMs);
}

// Under the kernel's usual limit. Nothing that has been timed foretells the last groups.
class LongCliff : public Pace {};

TEST_F(LongCliff, GroupsMayTurnDearAtOnce) {
  groups *= 12;
  out = cl.buffer(std::vector<u32>(groups));
  EXPECT_GT(duration(enqueue(kernel("past_a_cliff"), trips_for(4000 * kMs))), 10'000 * kMs);
}

}  // namespace
}  // namespace r600cl::test
