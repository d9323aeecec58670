// Fails each request and each allocation of a typical run in turn.
#include <csignal>

#include <gtest/gtest.h>
#include <radeon_drm.h>
#include <sys/time.h>

#include "tests/faults/heap.h"
#include "tests/faults/typical_run.h"
#include "tests/harness/ioctl_tap.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

// What is failed: the occasion with this number, and perhaps all after it.
struct Plan {
  int error = 0;  // of a request; zero for an allocation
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

RunResult run_under(const Plan& chosen) {
  plan = chosen;
  occasions = 0;
  plan.error != 0 ? set_ioctl_fault(request_fault) : set_heap_fault(is_due);
  const RunResult result = typical_run();
  set_ioctl_fault(nullptr);
  set_heap_fault(nullptr);
  return result;
}

bool has_struck() { return occasions > plan.occasion; }

// The driver's threads may still be letting go of things.
template <class Condition>
bool soon(Condition holds) {
  for (int wait = 0; wait < 5000 && !holds(); ++wait) usleep(1000);
  return holds();
}

// Gives the number of runs that met an error.
int sweep(int error, bool lasts) {
  EXPECT_EQ(typical_run().errors, 0);
  int failed_runs = 0;
  for (int occasion = 0;; ++occasion) {
    const i64 allocations = live_allocations();
    const RunResult result = run_under({error, occasion, lasts});
    // The table of handles grows by a chunk now and then, and the leak of one would repeat itself.
    const auto is_clean = [&](i64 level) {
      return soon([&] { return live_allocations() <= level && traffic().open_objects == 0; });
    };
    bool clean = is_clean(allocations + 1);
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
  EXPECT_EQ(typical_run().errors, 0);
  return failed_runs;
}

TEST(Requests, MayFailWithAnyError) {
  for (const int error : {ENOMEM, EINVAL, ENOENT, EBUSY, EDEADLK, EFAULT}) {
    EXPECT_GT(sweep(error, false), 10);
  }
}

TEST(Requests, MayAllFailFromSomePointOn) {
  for (const int error : {ENODEV, ENOMEM}) EXPECT_GT(sweep(error, true), 20);
}

TEST(Requests, AreRepeatedAfterASignalOrSomeoneElsesWait) {
  for (const int error : {EINTR, EAGAIN}) EXPECT_EQ(sweep(error, false), 0);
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

TEST(Allocations, MayFail) { EXPECT_GT(sweep(0, false), 100); }

TEST(Allocations, MayAllFailFromSomePointOn) { EXPECT_GT(sweep(0, true), 100); }

constexpr int kUnharmed = 10, kNotReached = 11;

// Each run is the first of a new process, so it also finds the cards.
void sweep_first_runs(int error, int occasions_to_try) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  int status = kUnharmed;
  const auto is_orderly = [&](int ending) {
    status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 0;
    return status == kUnharmed || status == kNotReached;
  };
  for (int occasion = 0; occasion < occasions_to_try && status == kUnharmed; ++occasion) {
    const auto first_run = [&] {
      if (run_under({error, occasion}).wrong != nullptr) return 1;
      return has_struck() ? kUnharmed : kNotReached;
    };
    EXPECT_EXIT(_exit(first_run()), is_orderly, "") << "error " << error << " at " << occasion;
  }
}

TEST(StartUp, SurvivesEachFailedRequest) { sweep_first_runs(EINVAL, 14); }

TEST(LongStartUp, SurvivesEachFailedAllocation) { sweep_first_runs(0, INT_MAX); }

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
