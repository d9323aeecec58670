// The driver as a guest in a process: what it starts, what it leaves behind, and how it ends.
#include <atomic>
#include <fstream>

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/harness/files.h"
#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

// Each body runs in a new process, which has not loaded the driver.
class Process : public testing::Test {
 protected:
  Process() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  static void expect_clean_exit(void (*body)()) {
    EXPECT_EXIT((body(), std::exit(HasFailure() ? 1 : 0)), testing::ExitedWithCode(0), "^$");
  }
};

size_t threads() { return entries_in("/proc/self/task"); }

struct Footprint {
  size_t resident_kib = 0;
  size_t descriptors = entries_in("/proc/self/fd");
  size_t thread_count = threads();

  Footprint() {
    std::ifstream("/proc/self/statm") >> resident_kib >> resident_kib;
    resident_kib *= getpagesize() / kKiB;
  }
};

// A tenth of the rounds warm up; the rest must then add next to nothing.
void expect_flat(int rounds, const std::function<void(int)>& round) {
  for (int i = 0; i < rounds / 10; ++i) round(i);
  const Footprint before;
  for (int i = rounds / 10; i < rounds; ++i) round(i);
  EXPECT_TRUE(eventually([&] { return threads() <= before.thread_count; }));
  const Footprint after;
  EXPECT_LE(after.descriptors, before.descriptors);
#if !__has_feature(address_sanitizer) && \
    !__has_feature(thread_sanitizer)  // they keep what is freed
  EXPECT_LE(after.resident_kib, before.resident_kib + 4096);
#endif
  testing::Test::RecordProperty("grown_kib", int(after.resident_kib - before.resident_kib));
}

void launch_many(int count, int between_waits) {
  const Session cl;
  const Kernel step = cl.kernel(kKernels, "step");
  const Buffer data = cl.buffer(Words{0});
  u32 expected = 0;
  expect_flat(count, [&](int i) {
    enqueue_step(cl.queue(), step, data, 1, i);
    expected = expected * 3 + i;
    if (i % between_waits == 0) cl.finish();
  });
  EXPECT_THAT(cl.read<u32>(data), ElementsAre(expected));
}

// Of each kind of object; contexts and programs, which cost more, every hundredth time.
void create_and_release(int rounds) {
  std::optional<Session> cl;
  Program program;
  std::atomic<int> called = 0;
  expect_flat(rounds, [&](int i) {
    if (i % 100 == 0) program = cl.emplace().program(kKernels);
    const Queue queue = new_queue(cl->context(), cl->device());
    const Buffer data = cl->buffer(Words(1 + i % 1000)), image = cl->image(kRgba8, 4, 4);
    const Sampler sampler(
        create(clCreateSampler, cl->context(), CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST));
    const Event gate = user_event(cl->context());
    const Event done = enqueue_step(queue, Kernel(create(clCreateKernel, program, "step")),
                                    sub_buffer(data, 0, 4), 1, 0, {gate});
    const auto count = [](cl_event, cl_int, void* to) { ++*static_cast<std::atomic<int>*>(to); };
    check(clSetEventCallback(done, CL_COMPLETE, count, &called));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    create(clEnqueueMapBuffer, queue, data, CL_TRUE, CL_MAP_WRITE, 0, 4, NO_EVENTS);
  });
  EXPECT_TRUE(eventually([&] { return called == rounds; }));
}

TEST_F(Process, ListingDevicesStartsNoThreadAndNoCompiler) {
  expect_clean_exit([] {
    const size_t before = threads();
    for (const cl_device_id device : find_devices()) {
      for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_OPENCL_C_VERSION; ++name) {
        clGetDeviceInfo(device, name, 0, nullptr, nullptr);
      }
    }
    EXPECT_EQ(threads(), before);
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
  });
}

// Programs file their cached binaries under the driver's version.
TEST_F(Process, TheDriverVersionTellsOfSettingsThatChangeTheCode) {
  static const auto version_with = [](const char* backend, const char* options) {
    setenv("R600CL_BACKEND", backend, 1);
    setenv("R600CL_BUILD_OPTIONS", options, 1);
    return query<std::string>(clGetDeviceInfo, find_devices().front(), CL_DRIVER_VERSION);
  };
  using testing::MatchesRegex;
  expect_clean_exit([] {
    EXPECT_THAT(version_with("own", ""), MatchesRegex(R"([0-9.]+ \(compiler [0-9a-f]+\))"));
  });
  expect_clean_exit([] { EXPECT_THAT(version_with("llvm", ""), HasSubstr("LLVM")); });
  expect_clean_exit([] {
    EXPECT_THAT(version_with("own", "-cl-mad-enable"), MatchesRegex(R"(.*, options [0-9a-f]+\))"));
  });
}

TEST_F(Process, ExitsWithWorkInFlight) {
  expect_clean_exit([] {
    const Session cl;
    const Kernel churn = cl.kernel(kKernels, "churn");
    const Buffer data = cl.buffer(Words(4096));
    const Event running = enqueue_step(cl.queue(), churn, data, 4096, 1 << 30);
    check(clSetEventCallback(running, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr));
    const Event never = user_event(cl.context());
    enqueue_step(cl.queue(), churn, data, 1, 1, {never});
    check(clFlush(cl.queue()));
    std::exit(0);
  });
}

TEST_F(Process, StaticObjectsMayCallTheDriverDuringExit) {
  expect_clean_exit([] {
    static struct Late {
      std::optional<Session> cl;
      cl_channel_order order = 0;

      cl_channel_order first_order() const {
        cl_image_format first{};
        clGetSupportedImageFormats(cl->context(), 0, CL_MEM_OBJECT_IMAGE2D, 1, &first, nullptr);
        return first.image_channel_order;
      }
      ~Late() {
        const Buffer data = cl->buffer(Words{2});
        cl->launch(cl->kernel(kKernels, "step"), {1}, {}, data, 1U);
        if (cl->read<u32>(data).front() != 7 || first_order() != order) _exit(1);
      }
    } late;  // made before the driver is loaded, and so destroyed after its statics would be
    late.cl.emplace().program(kKernels);
    late.order = late.first_order();
  });
}

#if !__has_feature(thread_sanitizer)  // it lets the child of a threaded process start no thread
TEST_F(Process, AForkedChildCanUseAContextOfItsOwnAndNotItsParents) {
  expect_clean_exit([] {
    setenv("R600CL_DEVICE", "sim:cedar", 1);  // the shim's card does not outlive a fork
    const auto works = [](const Session& cl) {
      const Kernel churn = cl.kernel(kKernels, "churn");
      const Buffer data = cl.buffer(Words(4096));
      const Event gate = user_event(cl.context());
      enqueue_step(cl.queue(), churn, data, 4096, 3, {gate});
      check(clSetUserEventStatus(gate, CL_COMPLETE));
      return cl.read<u32>(data) == Words(4096, 3);
    };
    auto parents = std::make_unique<Session>();
    ASSERT_TRUE(works(*parents));
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      const bool refused =
          clFinish(parents->queue()) == CL_INVALID_COMMAND_QUEUE &&
          error_of(clCreateBuffer, parents->context(), 0, 4, nullptr) == CL_INVALID_CONTEXT &&
          clRetainContext(parents->context()) == CL_SUCCESS &&
          clReleaseContext(parents->context()) == CL_SUCCESS;
      parents.reset();
      _exit(refused && works(Session()) ? 0 : 1);
    }
    int status = 1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    EXPECT_TRUE(works(*parents));
  });
}
#endif

TEST_F(Process, WorkGoesOnAfterTheLibraryIsUnloaded) {
  expect_clean_exit([] {
    void* library = dlopen(build_path("lib/r600cl/libr600cl.so").c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr);
    cl_platform_id platform = nullptr;
    check(reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(library, "clIcdGetPlatformIDsKHR"))(
        1, &platform, nullptr));
    const cl_icd_dispatch& driver = table_of(platform);
    const cl_context context =
        create(driver.clCreateContextFromType, nullptr, CL_DEVICE_TYPE_DEFAULT, nullptr, nullptr);
    const auto device = query<cl_device_id>(driver.clGetContextInfo, context, CL_CONTEXT_DEVICES);
    const cl_command_queue queue = create(driver.clCreateCommandQueue, context, device, 0);
    const cl_mem buffer = create(driver.clCreateBuffer, context, 0, 4 * kMiB, nullptr);
    const u32 word = 1;
    cl_event filled = nullptr;
    check(driver.clEnqueueFillBuffer(queue, buffer, &word, 4, 0, 4 * kMiB, 0, nullptr, &filled));
    static std::atomic<bool> unloaded = false, done = false;
    const auto finish = [](cl_event, cl_int status, void*) {
      done = eventually([] { return unloaded.load(); }) && status == CL_COMPLETE;
    };
    check(driver.clSetEventCallback(filled, CL_COMPLETE, finish, nullptr));
    check(driver.clReleaseEvent(filled));
    check(driver.clReleaseMemObject(buffer));
    check(driver.clReleaseCommandQueue(queue));
    check(driver.clReleaseContext(context));
    EXPECT_EQ(dlclose(library), 0);
    unloaded = true;
    EXPECT_TRUE(eventually([] { return done.load(); }));
  });
}

TEST_F(Process, ACallbackMayReleaseTheLastOfAContext) {
  const auto round = [] {
    auto* cl = new Session;
    Event marker;
    const Event gate = user_event(cl->context());
    const cl_event wait = gate;
    check(clEnqueueMarkerWithWaitList(cl->queue(), 1, &wait, Into(marker)));
    static std::atomic<bool> released;
    released = false;
    const auto release = [](cl_event, cl_int, void* session) {
      delete static_cast<Session*>(session);
      released = true;
    };
    check(clSetEventCallback(marker, CL_COMPLETE, release, cl));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    return &released;
  };
  expect_flat(100, [&](int) {
    const std::atomic<bool>* released = round();
    EXPECT_TRUE(eventually([&] { return released->load(); }));
  });
}

TEST_F(Process, LaunchesLeaveItFlat) { launch_many(30'000, 500); }
TEST_F(Process, CreatingAndReleasingLeavesItFlat) { create_and_release(1000); }
// Nothing waits, so the driver must bound its backlog.
TEST(LongProcess, AMillionLaunchesLeaveItFlat) { launch_many(1'000'000, 1'000'000); }
TEST(LongProcess, AHundredThousandRoundsLeaveItFlat) { create_and_release(100'000); }

}  // namespace
}  // namespace r600cl::test
