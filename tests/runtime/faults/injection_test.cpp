// Fails each request and each allocation of a run in turn, and resets the cards before each
// request.
#include <csignal>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <radeon_drm.h>
#include <sys/time.h>

#include "tests/harness/files.h"
#include "tests/harness/ioctl_tap.h"
#include "tests/harness/opencl.h"
#include "tests/runtime/faults/checked_run.h"
#include "tests/runtime/faults/heap.h"
#include "tests/runtime/faults/resets.h"

namespace r600cl::test {
namespace {

using Runner = RunResult (*)();

// Faults that are not the errno of a request.
constexpr int kNoMemory = 0, kReset = -1;

// What is failed: the occasion with this number, and perhaps all after it.
struct Plan {
  Runner run = nullptr;
  int error = kNoMemory;
  int occasion = 0;
  bool lasts = false;
};

Plan plan;
std::atomic<int> occasions = 0;

bool is_due() {
  const int occasion = occasions++;
  return plan.lasts ? occasion >= plan.occasion : occasion == plan.occasion;
}

// Closing a valid handle cannot fail.
int request_fault(u32 request) {
  return request != DRM_IOCTL_GEM_CLOSE && is_due() ? plan.error : 0;
}

int reset_if_due(u32) {
  thread_local bool resetting = false;
  if (resetting || !is_due()) return 0;
  resetting = true;
  reset_behind_the_drivers_back();
  resetting = false;
  return 0;
}

RunResult run_under(const Plan& chosen) {
  plan = chosen;
  occasions = 0;
  if (plan.error == kNoMemory) {
    set_heap_fault(is_due);
  } else {
    set_ioctl_fault(plan.error == kReset ? reset_if_due : request_fault);
  }
  const RunResult result = plan.run();
  set_ioctl_fault(nullptr);
  set_heap_fault(nullptr);
  return result;
}

bool has_struck() { return occasions > plan.occasion; }

// Gives the number of runs that met an error.
int sweep(Runner run, int error, bool lasts) {
  if (error == kReset) reset_behind_the_drivers_back();  // the first opens nodes, and keeps them
  EXPECT_EQ(run().errors, 0);
  int failed_runs = 0;
  for (int occasion = 0;; ++occasion) {
    const i64 allocations = live_allocations();
    const RunResult result = run_under({run, error, occasion, lasts});
    // The table of handles grows by a chunk now and then, and a card's first blocking wait starts
    // a thread. A leak would repeat itself.
    const auto is_clean = [&](i64 level) {
      return soon([&] { return live_allocations() <= level && traffic().open_objects == 0; });
    };
    bool clean = is_clean(allocations + 4);
    if (clean && live_allocations() > allocations) {
      const i64 level = live_allocations();
      run_under(plan);
      clean = is_clean(level);
    }
    EXPECT_STREQ(result.wrong, nullptr) << "error " << error << " at " << occasion;
    EXPECT_TRUE(clean) << "a leak, after error " << error << " at " << occasion;
    failed_runs += result.errors > 0 ? 1 : 0;
    if (!has_struck() || testing::Test::HasFailure()) break;
  }
  EXPECT_EQ(run().errors, 0);
  return failed_runs;
}

TEST(Requests, MayFailWithAnyError) {
  for (const int error : {ENOMEM, ENOSPC, EINVAL, ENOENT, EBUSY, EDEADLK, EFAULT}) {
    EXPECT_GT(sweep(typical_run, error, false), 10);
  }
}

TEST(Requests, MayAllFailFromSomePointOn) {
  for (const int error : {ENODEV, ENOMEM}) EXPECT_GT(sweep(typical_run, error, true), 20);
}

TEST(Requests, AreRepeatedAfterASignalOrSomeoneElsesWait) {
  for (const int error : {EINTR, EAGAIN}) EXPECT_EQ(sweep(typical_run, error, false), 0);
}

TEST(Requests, ToSubmitSurviveOneLackOfRoom) {
  const Session cl;
  for (const int error : {ENOMEM, ENOSPC}) {
    static std::atomic<int> next_error;
    next_error = error;
    set_ioctl_fault(
        [](u32 request) { return request == DRM_IOCTL_RADEON_CS ? next_error.exchange(0) : 0; });
    EXPECT_THAT(cl.read<u32>(cl.buffer(std::vector<u32>{7})), testing::ElementsAre(7));
    set_ioctl_fault(nullptr);
    EXPECT_EQ(next_error, 0);
  }
}

TEST(Requests, ThatWereToClearANewBufferLeaveItLostAndNotStale) {
  const Session cl;
  cl.read<u32>(cl.buffer(std::vector<u32>(64, 1)));
  const Buffer fresh = cl.buffer(64 * sizeof(u32));
  set_ioctl_fault([](u32 request) { return request == DRM_IOCTL_RADEON_CS ? EINVAL : 0; });
  EXPECT_THROW(cl.read<u32>(fresh), OpenClError);
  set_ioctl_fault(nullptr);
  EXPECT_THROW(cl.read<u32>(fresh), OpenClError);
}

TEST(Requests, ThatLostABufferAreNamedWhenItIsUsed) {
  static std::string heard;
  const auto listen = [](const char* sentence, const void*, size_t, void*) {
    if (std::string_view(sentence).starts_with("clEnqueueCopyBuffer")) heard = sentence;
  };
  const cl_device_id device = find_devices("").front();
  const Context context(create(clCreateContext, nullptr, 1, &device, +listen, nullptr));
  const Queue queue(create(clCreateCommandQueue, context, device, 0));
  const Buffer buffer(create(clCreateBuffer, context, 0, 8, nullptr));
  const auto copy = [&] {
    return clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4, 4, 0, nullptr, nullptr);
  };
  set_ioctl_fault([](u32 request) { return request == DRM_IOCTL_RADEON_CS ? EINVAL : 0; });
  copy();
  clFinish(queue);
  set_ioctl_fault(nullptr);
  ASSERT_EQ(copy(), CL_OUT_OF_RESOURCES);
  EXPECT_THAT(heard, testing::ContainsRegex("that failure: .*submission"));
}

TEST(Allocations, MayFail) { EXPECT_GT(sweep(typical_run, kNoMemory, false), 100); }

TEST(Allocations, MayAllFailFromSomePointOn) {
  EXPECT_GT(sweep(typical_run, kNoMemory, true), 100);
}

TEST(Resets, MayComeBeforeAnyRequest) {
  const int failed_runs = sweep(typical_run, kReset, false);
  if (is_apu(find_devices("").front())) {
    EXPECT_EQ(failed_runs, 0);
  } else {
    EXPECT_GT(failed_runs, 5);
  }
}

TEST(TwoCards, SurviveEachFailedRequest) { EXPECT_GT(sweep(varied_run, EINVAL, false), 20); }

TEST(LongTwoCards, SurviveAnyError) {
  for (const int error : {ENOMEM, ENOENT, EBUSY, EDEADLK, EFAULT}) {
    EXPECT_GT(sweep(varied_run, error, false), 20);
  }
  for (const int error : {ENODEV, ENOMEM}) EXPECT_GT(sweep(varied_run, error, true), 20);
  for (const int error : {EINTR, EAGAIN}) EXPECT_EQ(sweep(varied_run, error, false), 0);
}

TEST(LongTwoCards, SurviveEachFailedAllocation) {
  for (const bool lasts : {false, true}) EXPECT_GT(sweep(varied_run, kNoMemory, lasts), 100);
}

TEST(LongTwoCards, SurviveAResetBeforeAnyRequest) {
  EXPECT_GT(sweep(varied_run, kReset, false), 5);
}

constexpr int kUnharmed = 10, kNotReached = 11;

// Each run is the first of a new process, so it also finds the cards. Returns how many met a fault.
int sweep_first_runs(int error, int occasions_to_try) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  int status = kUnharmed;
  int struck = 0;
  const auto is_orderly = [&](int ending) {
    status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 0;
    struck += status == kUnharmed ? 1 : 0;
    return status == kUnharmed || status == kNotReached;
  };
  for (int occasion = 0; occasion < occasions_to_try && status == kUnharmed; ++occasion) {
    const auto first_run = [&] {
      if (run_under({typical_run, error, occasion}).wrong != nullptr) return 1;
      return has_struck() ? kUnharmed : kNotReached;
    };
    EXPECT_EXIT(_exit(first_run()), is_orderly, "") << "error " << error << " at " << occasion;
  }
  return struck;
}

TEST(StartUp, SurvivesEachFailedRequest) { EXPECT_EQ(sweep_first_runs(EINVAL, 14), 14); }

TEST(LongStartUp, SurvivesEachFailedAllocation) {
  EXPECT_GT(sweep_first_runs(kNoMemory, INT_MAX), 100);
}

// With an empty cache, so that each build goes to a worker and is stored.
int sweep_builds() {
  const TemporaryDirectory cache;
  setenv("R600CL_CACHE_DIR", cache.path().c_str(), 1);
  EXPECT_EQ(build_run().errors, 0);
  const size_t descriptors = entries_in("/proc/self/fd");
  int failed_runs = 0;
  for (int occasion = 0; occasion == 0 || has_struck(); ++occasion) {
    const RunResult result = run_under({build_run, kNoMemory, occasion});
    EXPECT_STREQ(result.wrong, nullptr) << occasion;
    failed_runs += result.errors > 0 ? 1 : 0;
    EXPECT_EQ(build_run().errors, 0) << occasion;
    EXPECT_EQ(entries_in("/proc/self/fd"), descriptors) << occasion;
  }
  return failed_runs > 50 && !testing::Test::HasFailure() ? kUnharmed : 1;
}

TEST(LongBuilds, SurviveEachFailedAllocation) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(_exit(sweep_builds()), testing::ExitedWithCode(kUnharmed), "");
}

std::atomic<int> signals = 0;

// In a process of its own, so that it starts the compiler too.
int run_under_signals() {
  struct sigaction action{};  // without SA_RESTART
  action.sa_handler = [](int) { ++signals; };
  sigaction(SIGALRM, &action, nullptr);
  const itimerval often = {{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &often, nullptr);
  setenv("R600CL_CACHE_DIR", "", 1);
  for (int run = 0; run < 3; ++run) {
    const RunResult result = typical_run();
    if (result.errors != 0 || result.wrong != nullptr) return 1;
  }
  return signals > 10 ? kUnharmed : 1;
}

TEST(Signals, ChangeNothing) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(_exit(run_under_signals()), testing::ExitedWithCode(kUnharmed), "");
}

}  // namespace
}  // namespace r600cl::test
