// What the ICD loader sees: the dispatch table, and the functions that it finds by name.
#include <string_view>

#include <CL/cl_icd.h>

#include "runtime/api/absent.h"
#include "runtime/api/entry.h"
#include "runtime/api/kernel_info.h"

namespace r600cl::runtime {
namespace {

cl_icd_dispatch make_table() {
  cl_icd_dispatch t{
      .clGetPlatformIDs = clGetPlatformIDs,
      .clGetPlatformInfo = clGetPlatformInfo,
      .clGetDeviceIDs = clGetDeviceIDs,
      .clGetDeviceInfo = clGetDeviceInfo,
      .clCreateContext = clCreateContext,
      .clCreateContextFromType = clCreateContextFromType,
      .clRetainContext = clRetainContext,
      .clReleaseContext = clReleaseContext,
      .clGetContextInfo = clGetContextInfo,
      .clCreateCommandQueue = clCreateCommandQueue,
      .clRetainCommandQueue = clRetainCommandQueue,
      .clReleaseCommandQueue = clReleaseCommandQueue,
      .clGetCommandQueueInfo = clGetCommandQueueInfo,
      .clCreateBuffer = clCreateBuffer,
      .clCreateImage2D = clCreateImage2D,
      .clCreateImage3D = clCreateImage3D,
      .clRetainMemObject = clRetainMemObject,
      .clReleaseMemObject = clReleaseMemObject,
      .clGetSupportedImageFormats = clGetSupportedImageFormats,
      .clGetMemObjectInfo = clGetMemObjectInfo,
      .clGetImageInfo = clGetImageInfo,
      .clCreateSampler = clCreateSampler,
      .clRetainSampler = clRetainSampler,
      .clReleaseSampler = clReleaseSampler,
      .clGetSamplerInfo = clGetSamplerInfo,
      .clCreateProgramWithSource = clCreateProgramWithSource,
      .clCreateProgramWithBinary = clCreateProgramWithBinary,
      .clRetainProgram = clRetainProgram,
      .clReleaseProgram = clReleaseProgram,
      .clBuildProgram = clBuildProgram,
      .clUnloadCompiler = clUnloadCompiler,
      .clGetProgramInfo = clGetProgramInfo,
      .clGetProgramBuildInfo = clGetProgramBuildInfo,
      .clCreateKernel = clCreateKernel,
      .clCreateKernelsInProgram = clCreateKernelsInProgram,
      .clRetainKernel = clRetainKernel,
      .clReleaseKernel = clReleaseKernel,
      .clSetKernelArg = clSetKernelArg,
      .clGetKernelInfo = clGetKernelInfo,
      .clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo,
      .clWaitForEvents = clWaitForEvents,
      .clGetEventInfo = clGetEventInfo,
      .clRetainEvent = clRetainEvent,
      .clReleaseEvent = clReleaseEvent,
      .clGetEventProfilingInfo = clGetEventProfilingInfo,
      .clFlush = clFlush,
      .clFinish = clFinish,
      .clEnqueueReadBuffer = clEnqueueReadBuffer,
      .clEnqueueWriteBuffer = clEnqueueWriteBuffer,
      .clEnqueueCopyBuffer = clEnqueueCopyBuffer,
      .clEnqueueReadImage = clEnqueueReadImage,
      .clEnqueueWriteImage = clEnqueueWriteImage,
      .clEnqueueCopyImage = clEnqueueCopyImage,
      .clEnqueueCopyImageToBuffer = clEnqueueCopyImageToBuffer,
      .clEnqueueCopyBufferToImage = clEnqueueCopyBufferToImage,
      .clEnqueueMapBuffer = clEnqueueMapBuffer,
      .clEnqueueMapImage = clEnqueueMapImage,
      .clEnqueueUnmapMemObject = clEnqueueUnmapMemObject,
      .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel,
      .clEnqueueTask = clEnqueueTask,
      .clEnqueueNativeKernel = clEnqueueNativeKernel,
      .clEnqueueMarker = clEnqueueMarker,
      .clEnqueueWaitForEvents = clEnqueueWaitForEvents,
      .clEnqueueBarrier = clEnqueueBarrier,
      .clGetExtensionFunctionAddress = clGetExtensionFunctionAddress,
      .clSetEventCallback = clSetEventCallback,
      .clCreateSubBuffer = clCreateSubBuffer,
      .clSetMemObjectDestructorCallback = clSetMemObjectDestructorCallback,
      .clCreateUserEvent = clCreateUserEvent,
      .clSetUserEventStatus = clSetUserEventStatus,
      .clEnqueueReadBufferRect = clEnqueueReadBufferRect,
      .clEnqueueWriteBufferRect = clEnqueueWriteBufferRect,
      .clEnqueueCopyBufferRect = clEnqueueCopyBufferRect,
      .clRetainDevice = clRetainDevice,
      .clReleaseDevice = clReleaseDevice,
      .clCreateImage = clCreateImage,
      .clCompileProgram = clCompileProgram,
      .clLinkProgram = clLinkProgram,
      .clUnloadPlatformCompiler = clUnloadPlatformCompiler,
      .clGetKernelArgInfo = clGetKernelArgInfo,
      .clEnqueueFillBuffer = clEnqueueFillBuffer,
      .clEnqueueFillImage = clEnqueueFillImage,
      .clEnqueueMigrateMemObjects = clEnqueueMigrateMemObjects,
      .clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList,
      .clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList,
      .clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform,
      .clCreateCommandQueueWithProperties = clCreateCommandQueueWithProperties,
      .clCreateSamplerWithProperties = clCreateSamplerWithProperties,
      .clCloneKernel = clCloneKernel,
      .clCreateBufferWithProperties = clCreateBufferWithProperties,
      .clCreateImageWithProperties = clCreateImageWithProperties,
      .clSetContextDestructorCallback = clSetContextDestructorCallback,
  };
  refuse_absent_calls(t);
  return t;
}

}  // namespace

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch table = make_table();
  return table;
}

extern "C" {

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries,
                                                             cl_platform_id* platforms,
                                                             cl_uint* num_platforms) {
  return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* function) {
  const std::string_view name = function != nullptr ? function : "";
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(&clIcdGetPlatformIDsKHR);
  if (name == "clGetKernelCodeInfoR600CL") {
    return reinterpret_cast<void*>(clGetKernelCodeInfoR600CL_fn{&get_kernel_code_info});
  }
  return nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* function) {
  return find<Platform>(platform) ? clGetExtensionFunctionAddress(function) : nullptr;
}

}  // extern "C"

}  // namespace r600cl::runtime
