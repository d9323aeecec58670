#include <numeric>

#include "tests/runtime/faults/checked_run.h"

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

struct Model {
  Words terms, sums;
};

class Run : CheckedRun<Model> {
 public:
  RunResult go() {
    if (open() && build() && create_buffers()) {
      for (const cl_uint trips : {2U, 3U}) {
        enqueue_round(trips);
        settle(queue_);
        compare(queue_, sums_, model_.sums);
        compare_mapped_terms();
      }
    }
    return result_;
  }

 private:
  bool open() {
    return find({&device_, 1}) &&
           make(context_, clCreateContext, nullptr, 1, &device_, nullptr, nullptr) &&
           make(queue_, clCreateCommandQueue, context_, device_, CL_QUEUE_PROFILING_ENABLE);
  }

  bool build() {
    return make(program_, clCreateProgramWithSource, context_, 1, &source, nullptr) &&
           ok(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr)) &&
           make(kernel_, clCreateKernel, program_, "accumulate");
  }

  // The sums are too large for the slab that the terms get first, so the terms must move.
  bool create_buffers() {
    std::iota(model_.terms.begin(), model_.terms.end(), 1);
    if (!make(terms_, clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, sizeof(Words),
              model_.terms.data())) {
      return false;
    }
    compare(queue_, terms_, model_.terms);
    const u32 zero = 0;
    return make(sums_, clCreateBuffer, context_, 0, 5 * kMiB, nullptr) &&
           ok(clEnqueueFillBuffer(queue_, sums_, &zero, 4, 0, sizeof(Words), 0, nullptr,
                                  nullptr)) &&
           ok(clFinish(queue_));
  }

  void enqueue_round(cl_uint trips) {
    static constexpr u32 kWritten = 77;
    enqueue([](Model& model, u32 at) { model.terms[at] = kWritten; }, trips, clEnqueueWriteBuffer,
            queue_, terms_, CL_FALSE, trips * 4, 4, &kWritten);

    const cl_mem sums = sums_, terms = terms_;
    const size_t group = 16;
    if (ok(clSetKernelArg(kernel_, 0, sizeof sums, &sums)) &&
        ok(clSetKernelArg(kernel_, 1, sizeof terms, &terms)) &&
        ok(clSetKernelArg(kernel_, 2, sizeof trips, &trips))) {
      const auto accumulate = [](Model& model, u32 factor) {
        for (size_t i = 0; i < kItems; ++i) model.sums[i] += model.terms[i] * factor;
      };
      enqueue(accumulate, trips == 2 ? 11 : 111, clEnqueueNDRangeKernel, queue_, kernel_, 1,
              nullptr, &kItems, &group);
    }
    ok(clFlush(queue_));
    enqueue([](Model& model, u32) { model.terms[9] = model.sums[5]; }, 0, clEnqueueCopyBuffer,
            queue_, sums_, terms_, 5 * 4, 9 * 4, 4);
  }

  void compare_mapped_terms() {
    cl_int status = CL_SUCCESS;
    void* const mapped = clEnqueueMapBuffer(queue_, terms_, CL_TRUE, CL_MAP_READ, 0, sizeof(Words),
                                            0, nullptr, nullptr, &status);
    if (!ok(status)) return;
    expect(*static_cast<Words*>(mapped) == model_.terms, "a map gave wrong data");
    ok(clEnqueueUnmapMemObject(queue_, terms_, mapped, 0, nullptr, nullptr));
    ok(clFinish(queue_));
  }

  cl_device_id device_ = nullptr;
  Context context_;
  Queue queue_;
  Program program_;
  Kernel kernel_;
  Buffer terms_, sums_;
};

}  // namespace

RunResult typical_run() { return Run().go(); }

}  // namespace r600cl::test
