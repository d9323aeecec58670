#include "tools/opencl/session.h"

#include <fmt/core.h>

namespace r600cl::opencl {

OpenClError::OpenClError(cl_int error, const std::string& what)
    : std::runtime_error(fmt::format("OpenCL error {}: {}", error, what)), code(error) {}

void check(cl_int error, const char* file, int line) {
  if (error != CL_SUCCESS) throw OpenClError(error, fmt::format("at {}:{}", file, line));
}

std::vector<cl_device_id> find_devices(const std::string& platform) {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count));
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr));
  for (cl_platform_id candidate : platforms) {
    const auto name = query<std::string>(clGetPlatformInfo, candidate, CL_PLATFORM_NAME);
    if (name.find(platform) == std::string::npos) continue;
    const cl_int error = clGetDeviceIDs(candidate, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (error != CL_SUCCESS) throw OpenClError(error, "the platform " + name + " has no device");
    std::vector<cl_device_id> devices(count);
    check(clGetDeviceIDs(candidate, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
    return devices;
  }
  throw OpenClError(CL_DEVICE_NOT_FOUND, "no platform is named " + platform);
}

Session::Session(cl_device_id device, cl_command_queue_properties properties)
    : device_(device),
      context_(create(clCreateContext, nullptr, 1, &device, nullptr, nullptr)),
      queue_(create(clCreateCommandQueue, context_, device, properties)) {}

Program Session::program(const std::string& source, const std::string& options) const {
  const char* text = source.data();
  const size_t length = source.size();
  Program built(create(clCreateProgramWithSource, context_, 1, &text, &length));
  const cl_int error = clBuildProgram(built, 1, &device_, options.c_str(), nullptr, nullptr);
  if (error != CL_SUCCESS) {
    throw OpenClError(
        error, query<std::string>(clGetProgramBuildInfo, built, device_, CL_PROGRAM_BUILD_LOG));
  }
  return built;
}

Kernel Session::kernel(const std::string& source, const char* name,
                       const std::string& options) const {
  return Kernel(create(clCreateKernel, program(source, options), name));
}

Buffer Session::buffer(size_t bytes, const void* contents) const {
  const cl_mem_flags flags = contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0;
  return Buffer(create(clCreateBuffer, context_, CL_MEM_READ_WRITE | flags, bytes,
                       const_cast<void*>(contents)));
}

Buffer Session::image(cl_image_format format, size_t width, size_t height,
                      const void* contents) const {
  const cl_mem_flags flags = contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0;
  return Buffer(create(clCreateImage2D, context_, CL_MEM_READ_WRITE | flags, &format, width, height,
                       0, const_cast<void*>(contents)));
}

Event Session::enqueue(cl_kernel kernel, const Range& global, const Range& local) const {
  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(queue_, kernel, global.sizes.size(), nullptr, global.sizes.data(),
                               local.sizes.empty() ? nullptr : local.sizes.data(), 0, nullptr,
                               &event));
  return Event(event);
}

}  // namespace r600cl::opencl
