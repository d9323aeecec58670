// What both examples do first: find a GPU and build a kernel. Build one with
//   c++ -std=c++20 wpa_keys.cpp -lOpenCL -o wpa_keys
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 110
#endif

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <CL/cl.h>

[[noreturn]] inline void fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(EXIT_FAILURE);
}

inline void check(cl_int error, const std::string& doing) {
  if (error != CL_SUCCESS) fail("OpenCL error " + std::to_string(error) + " while " + doing);
}

inline cl_device_id first_gpu() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    cl_device_id device = nullptr;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == CL_SUCCESS) {
      return device;
    }
  }
  fail("No OpenCL GPU was found. `r600cl devices` says why.");
}

inline std::string read_beside_executable(const std::string& name) {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  const std::ifstream file(path);
  if (!file) fail("Cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

// The first GPU, with the kernel NAME built from NAME.cl.
struct Example {
  explicit Example(const std::string& name) {
    cl_device_id device = first_gpu();
    std::array<char, 256> device_name{};
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, device_name.size(), device_name.data(), nullptr),
          "asking for the device's name");
    std::printf("%s on %s\n", name.c_str(), device_name.data());

    cl_int error = CL_SUCCESS;
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error);
    check(error, "creating a context");
    queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "creating a queue");

    const std::string source = read_beside_executable(name + ".cl");
    const char* text = source.c_str();
    program = clCreateProgramWithSource(context, 1, &text, nullptr, &error);
    check(error, "creating a program");
    if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
      size_t size = 0;
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
      std::string log(size, '\0');
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
      fail(log);
    }
    kernel = clCreateKernel(program, name.c_str(), &error);
    check(error, "creating a kernel");
  }
  Example(const Example&) = delete;
  Example& operator=(const Example&) = delete;

  ~Example() {
    for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }

  template <class T>
  void set_argument(cl_uint index, const T& value) {
    check(clSetKernelArg(kernel, index, sizeof value, &value), "setting an argument");
  }

  // Copies `contents` to a new buffer, which becomes argument `index`.
  template <class T>
  cl_mem set_buffer(cl_uint index, std::vector<T>& contents) {
    cl_int error = CL_SUCCESS;
    buffers.push_back(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, contents.size() * sizeof(T),
                                     contents.data(), &error));
    check(error, "creating a buffer");
    set_argument(index, buffers.back());
    return buffers.back();
  }

  template <class T>
  void read(cl_mem buffer, std::vector<T>& contents) {
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, contents.size() * sizeof(T),
                              contents.data(), 0, nullptr, nullptr),
          "reading the results");
  }

  cl_context context;
  cl_command_queue queue;
  cl_program program;
  cl_kernel kernel;
  std::vector<cl_mem> buffers;
};
