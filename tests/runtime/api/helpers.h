// What the tests of the API share.
#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>
#include <random>
#include <thread>

#include <CL/cl_icd.h>
#include <gmock/gmock.h>

#include "tests/harness/opencl.h"

// The last three arguments of an enqueue that waits for nothing and returns no event.
#define NO_EVENTS 0, nullptr, nullptr

namespace r600cl::test {

using Bytes = std::vector<u8>;
using Words = std::vector<u32>;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

inline constexpr cl_image_format kRgba8{CL_RGBA, CL_UNSIGNED_INT8};
inline constexpr size_t kHuge = ~size_t{0};

// `step` does not commute with itself, so a result shows the order of the launches.
inline constexpr const char* kKernels = R"(
  kernel void step(global uint* data, uint n) {
    data[get_global_id(0)] = data[get_global_id(0)] * 3 + n;
  }
  kernel void sum(global uint* out, global const uint* a, global const uint* b) {
    out[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
  }
  kernel void churn(global uint* data, uint rounds) {
    uint x = data[get_global_id(0)];
    for (uint i = 0; i < rounds; ++i) x = x * x + i;
    data[get_global_id(0)] = x;
  })";

// An origin or a region.
struct Xyz {
  size_t x = 0, y = 0, z = 0;
  operator const size_t*() const { return &x; }
};

// Stands for an enqueue's last argument, and hands the event to its holder.
class Into {
 public:
  explicit Into(Event& holder) : holder_(holder) {}
  Into(const Into&) = delete;
  ~Into() { holder_ = Event(event_); }
  operator cl_event*() { return &event_; }

 private:
  Event& holder_;
  cl_event event_ = nullptr;
};

// The error code of a call that returns an object or a pointer, which must be null after an error.
template <class Function, class... Arguments>
cl_int error_of(Function function, Arguments&&... arguments) {
  cl_int error = 1;
  const void* result = function(std::forward<Arguments>(arguments)..., &error);
  EXPECT_EQ(result == nullptr, error != CL_SUCCESS);
  return error;
}

// The driver's own entry points, without the checks that the loader makes.
inline const cl_icd_dispatch& table_of(const void* handle) {
  return **static_cast<const cl_icd_dispatch* const*>(handle);
}

inline Bytes random_bytes(size_t count, u32 seed = 1) {
  std::minstd_rand random(seed);
  Bytes bytes(count);
  for (u8& byte : bytes) byte = random() >> 8;
  return bytes;
}

inline cl_int status_of(cl_event event) {
  return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

inline cl_int wait_for(cl_event event) { return clWaitForEvents(1, &event); }

inline Event user_event(cl_context context) { return Event(create(clCreateUserEvent, context)); }

inline Queue new_queue(cl_context context, cl_device_id device) {
  return Queue(create(clCreateCommandQueue, context, device, 0));
}

inline Buffer sub_buffer(cl_mem parent, size_t origin, size_t size, cl_mem_flags flags = 0) {
  const cl_buffer_region region{origin, size};
  return Buffer(create(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region));
}

inline Program unbuilt_program(cl_context context, const char* source) {
  return Program(create(clCreateProgramWithSource, context, 1, &source, nullptr));
}

// Enqueues `step` on the first words of a buffer.
inline Event enqueue_step(cl_command_queue queue, cl_kernel step, cl_mem buffer, size_t words,
                          u32 n, const std::vector<cl_event>& waits = {}) {
  set_arguments(step, buffer, n);
  Event event;
  check(clEnqueueNDRangeKernel(queue, step, 1, nullptr, &words, nullptr, waits.size(),
                               waits.empty() ? nullptr : waits.data(), Into(event)));
  return event;
}

// For what another thread brings about. The limit only keeps a failure from hanging.
template <class Condition>
bool eventually(Condition condition, std::chrono::seconds patience = std::chrono::minutes(1)) {
  const auto limit = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

}  // namespace r600cl::test
