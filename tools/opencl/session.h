// A thin layer over the public API, for the tool, tests and benchmarks. It works with any driver.
//
//   Session cl;
//   Buffer out = cl.buffer(std::vector<u32>(256));
//   cl.launch(cl.kernel(source, "test"), {256}, {64}, out, 7u, LocalBytes{1024});
//   EXPECT_EQ(cl.read<u32>(out), expected);
#pragma once

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <CL/cl.h>

#include "support/types.h"

namespace r600cl::opencl {

struct OpenClError : std::runtime_error {
  OpenClError(cl_int error, const std::string& what);
  cl_int code;
};

// Throws OpenClError unless the call succeeded.
void check(cl_int error, const char* file = __builtin_FILE_NAME(), int line = __builtin_LINE());

// Holds one reference to an OpenCL object, and converts to its handle.
template <class Handle, cl_int (*kRelease)(Handle)>
class Held {
 public:
  Held() = default;
  explicit Held(Handle handle) : handle_(handle) {}

  operator Handle() const { return handle_.get(); }
  Handle get() const { return handle_.get(); }
  void reset() { handle_.reset(); }

 private:
  struct Release {
    void operator()(Handle handle) const { kRelease(handle); }
  };
  std::unique_ptr<std::remove_pointer_t<Handle>, Release> handle_;
};

using Context = Held<cl_context, clReleaseContext>;
using Queue = Held<cl_command_queue, clReleaseCommandQueue>;
using Buffer = Held<cl_mem, clReleaseMemObject>;
using Sampler = Held<cl_sampler, clReleaseSampler>;
using Program = Held<cl_program, clReleaseProgram>;
using Kernel = Held<cl_kernel, clReleaseKernel>;
using Event = Held<cl_event, clReleaseEvent>;

// Calls a function whose last parameter is its error code, such as clCreateBuffer.
template <class Function, class... Arguments>
auto create(Function function, Arguments&&... arguments) {
  cl_int error = CL_SUCCESS;
  auto result = function(std::forward<Arguments>(arguments)..., &error);
  check(error);
  return result;
}

// query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_ADDRESS_BITS); T may be std::string.
template <class T, class Function, class... Arguments>
T query(Function function, const Arguments&... arguments) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    size_t size = 0;
    check(function(arguments..., 0, nullptr, &size));
    value.resize(size);
    check(function(arguments..., size, value.data(), nullptr));
    value.resize(std::char_traits<char>::length(value.c_str()));
  } else {
    check(function(arguments..., sizeof value, &value, nullptr));
  }
  return value;
}

// The devices of the platform whose name holds this text. Throws if there are none.
std::vector<cl_device_id> find_devices(const std::string& platform = "r600cl");

// The size of a __local argument.
struct LocalBytes {
  size_t size;
};

template <class T>
void set_argument(cl_kernel kernel, cl_uint index, const T& value) {
  if constexpr (std::is_same_v<T, LocalBytes>) {
    check(clSetKernelArg(kernel, index, value.size, nullptr));
  } else if constexpr (std::is_same_v<T, Buffer> || std::is_same_v<T, Sampler>) {
    set_argument(kernel, index, value.get());
  } else {
    check(clSetKernelArg(kernel, index, sizeof value, &value));
  }
}

template <class... Arguments>
void set_arguments([[maybe_unused]] cl_kernel kernel, const Arguments&... arguments) {
  [[maybe_unused]] cl_uint index = 0;
  (set_argument(kernel, index++, arguments), ...);
}

// One to three sizes; none for a local size that the driver chooses.
struct Range {
  Range(std::initializer_list<size_t> all) : sizes(all) {}
  std::vector<size_t> sizes;
};

// A context and a queue on one device.
class Session {
 public:
  explicit Session(cl_device_id device = find_devices().front(),
                   cl_command_queue_properties properties = 0);

  cl_device_id device() const { return device_; }
  cl_context context() const { return context_; }
  cl_command_queue queue() const { return queue_; }

  // A failed build throws, with the log as its message.
  Program program(const std::string& source, const std::string& options = "") const;
  Kernel kernel(const std::string& source, const char* name, const std::string& options = "") const;

  Buffer buffer(size_t bytes, const void* contents = nullptr) const;
  template <class T>
  Buffer buffer(const std::vector<T>& contents) const {
    return buffer(contents.size() * sizeof(T), contents.data());
  }

  template <class T>
  std::vector<T> read(cl_mem buffer) const {
    std::vector<T> contents(query<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(T));
    check(clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, contents.size() * sizeof(T),
                              contents.data(), 0, nullptr, nullptr));
    return contents;
  }

  // A 2D image, and its texels' channels row by row.
  Buffer image(cl_image_format format, size_t width, size_t height,
               const void* contents = nullptr) const;
  template <class T>
  std::vector<T> read_image(cl_mem image) const {
    const auto ask = [&](cl_image_info name) { return query<size_t>(clGetImageInfo, image, name); };
    const std::array<size_t, 3> origin{}, region{ask(CL_IMAGE_WIDTH), ask(CL_IMAGE_HEIGHT), 1};
    std::vector<T> contents(region[0] * region[1] * ask(CL_IMAGE_ELEMENT_SIZE) / sizeof(T));
    check(clEnqueueReadImage(queue_, image, CL_TRUE, origin.data(), region.data(), 0, 0,
                             contents.data(), 0, nullptr, nullptr));
    return contents;
  }

  // Enqueues a kernel whose arguments are set.
  Event enqueue(cl_kernel kernel, const Range& global, const Range& local) const;

  // Sets the arguments, runs the kernel and waits for it. Throws if it failed.
  template <class... Arguments>
  void launch(cl_kernel kernel, const Range& global, const Range& local,
              const Arguments&... arguments) const {
    set_arguments(kernel, arguments...);
    wait(enqueue(kernel, global, local));
  }

  static void wait(cl_event event) { check(clWaitForEvents(1, &event)); }
  void finish() const { check(clFinish(queue_)); }

 private:
  cl_device_id device_;
  Context context_;
  Queue queue_;
};

}  // namespace r600cl::opencl
