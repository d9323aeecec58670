#include "tests/faults/typical_run.h"

#include <algorithm>
#include <numeric>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

constexpr size_t kItems = 128;
using Words = std::array<u32, kItems>;

// The loop makes the launch one that is timed and split.
const char* source = R"(
    constant uint kSteps[] = {1, 10, 100, 1000};
    kernel void accumulate(global uint* sums, global const uint* terms, uint trips) {
      const uint i = get_global_id(0);
      uint sum = sums[i];
      for (uint trip = 0; trip < trips; ++trip) sum += terms[i] * kSteps[trip % 4];
      sums[i] = sum;
    })";

class Run {
 public:
  RunResult go() {
    if (open() && build() && create_buffers()) {
      for (const cl_uint trips : {2U, 3U}) {
        enqueue_round(trips);
        settle();
        compare();
      }
    }
    return result_;
  }

 private:
  struct Command {
    Event event;
    void (*effect)(Run&, u32) = nullptr;
    u32 value = 0;
  };

  bool ok(cl_int status) {
    if (status == CL_SUCCESS) return true;
    ++result_.errors;
    constexpr std::array kExpected = {CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES,
                                      CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_BUILD_PROGRAM_FAILURE,
                                      CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
    if (std::ranges::count(kExpected, status) == 0) result_.wrong = "an error code names no cause";
    return false;
  }

  template <class Holder, class Function, class... Arguments>
  bool make(Holder& holder, Function function, const Arguments&... arguments) {
    cl_int status = CL_SUCCESS;
    holder = Holder(function(arguments..., &status));
    if ((holder.get() != nullptr) != (status == CL_SUCCESS))
      result_.wrong = "a handle belies its code";
    return ok(status);
  }

  bool open() {
    cl_platform_id platform = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device_, nullptr) != CL_SUCCESS) {
      ++result_.errors;
      return false;
    }
    return make(context_, clCreateContext, nullptr, 1, &device_, nullptr, nullptr) &&
           make(queue_, clCreateCommandQueue, context_, device_, CL_QUEUE_PROFILING_ENABLE);
  }

  bool build() {
    return make(program_, clCreateProgramWithSource, context_, 1, &source, nullptr) &&
           ok(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr)) &&
           make(kernel_, clCreateKernel, program_, "accumulate");
  }

  // The sums are too large for the slab that the terms get first, so the terms must move.
  bool create_buffers() {
    std::iota(terms_model_.begin(), terms_model_.end(), 1);
    if (!make(terms_, clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, sizeof(Words),
              terms_model_.data())) {
      return false;
    }
    compare(terms_, terms_model_);
    const u32 zero = 0;
    return make(sums_, clCreateBuffer, context_, 0, 5 * kMiB, nullptr) &&
           ok(clEnqueueFillBuffer(queue_, sums_, &zero, 4, 0, sizeof(Words), 0, nullptr,
                                  nullptr)) &&
           ok(clFinish(queue_));
  }

  template <class Function, class... Arguments>
  void enqueue(void (*effect)(Run&, u32), u32 value, Function function,
               const Arguments&... arguments) {
    cl_event event = nullptr;
    if (ok(function(queue_, arguments..., 0, nullptr, &event))) {
      commands_.at(count_++) = {Event(event), effect, value};
    }
  }

  void enqueue_round(cl_uint trips) {
    static constexpr u32 kWritten = 77;
    enqueue([](Run& run, u32 at) { run.terms_model_[at] = kWritten; }, trips, clEnqueueWriteBuffer,
            terms_, CL_FALSE, trips * 4, 4, &kWritten);

    const cl_mem sums = sums_, terms = terms_;
    const size_t group = 16;
    if (ok(clSetKernelArg(kernel_, 0, sizeof sums, &sums)) &&
        ok(clSetKernelArg(kernel_, 1, sizeof terms, &terms)) &&
        ok(clSetKernelArg(kernel_, 2, sizeof trips, &trips))) {
      const auto accumulate = [](Run& run, u32 factor) {
        for (size_t i = 0; i < kItems; ++i) run.sums_model_[i] += run.terms_model_[i] * factor;
      };
      enqueue(accumulate, trips == 2 ? 11 : 111, clEnqueueNDRangeKernel, kernel_, 1, nullptr,
              &kItems, &group);
    }
    ok(clFlush(queue_));
    enqueue([](Run& run, u32) { run.terms_model_[9] = run.sums_model_[5]; }, 0, clEnqueueCopyBuffer,
            sums_, terms_, 5 * 4, 9 * 4, 4);
  }

  // A command that failed has had no effect, or else its target can no longer be read.
  void settle() {
    ok(clFinish(queue_));
    for (Command& command : std::span(commands_).first(std::exchange(count_, 0))) {
      cl_int status = CL_QUEUED;
      clGetEventInfo(command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                     nullptr);
      if (status > CL_COMPLETE) result_.wrong = "a command outlasted clFinish";
      if (ok(status)) command.effect(*this, command.value);
      command.event.reset();
    }
  }

  void compare(cl_mem buffer, const Words& model) {
    Words found{};
    if (ok(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, sizeof found, found.data(), 0, nullptr,
                               nullptr)) &&
        found != model) {
      result_.wrong = "a read gave wrong data";
    }
  }

  void compare() {
    compare(sums_, sums_model_);
    cl_int status = CL_SUCCESS;
    void* const mapped = clEnqueueMapBuffer(queue_, terms_, CL_TRUE, CL_MAP_READ, 0, sizeof(Words),
                                            0, nullptr, nullptr, &status);
    if (!ok(status)) return;
    if (*static_cast<Words*>(mapped) != terms_model_) result_.wrong = "a map gave wrong data";
    ok(clEnqueueUnmapMemObject(queue_, terms_, mapped, 0, nullptr, nullptr));
    ok(clFinish(queue_));
  }

  RunResult result_;
  cl_device_id device_ = nullptr;
  Context context_;
  Queue queue_;
  Program program_;
  Kernel kernel_;
  Buffer terms_, sums_;
  Words terms_model_{}, sums_model_{};
  std::array<Command, 3> commands_;
  size_t count_ = 0;
};

}  // namespace

RunResult typical_run() { return Run().go(); }

}  // namespace r600cl::test
