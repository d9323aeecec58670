// What the ICD loader sees: the dispatch table, and the functions that it finds by name.
#include <string_view>
#include <tuple>

#include <CL/cl_icd.h>

#include "runtime/api/entry.h"
#include "runtime/api/kernel_info.h"

namespace r600cl::runtime {
namespace {

cl_int refuse_call(const void* first_argument) noexcept {
  try {
    fail(CL_INVALID_OPERATION,
         "it belongs to a later version of OpenCL, or to an optional feature");
  } catch (const std::exception&) {
    return report_current_error("The device does not offer this call", first_argument);
  }
}

// The loader jumps through a slot unchecked, so each call that we do not offer gets a function of
// its own type that fails with CL_INVALID_OPERATION.
template <class Result, class... Parameters>
Result CL_API_CALL refusal(Parameters... arguments) {
  constexpr size_t kLast = sizeof...(Parameters) - 1;
  const std::tuple all(arguments...);
  [[maybe_unused]] const cl_int error = refuse_call(std::get<0>(all));
  if constexpr (std::is_same_v<decltype(std::get<kLast>(all)), cl_int* const&> &&
                std::is_pointer_v<Result>) {
    set_error(std::get<kLast>(all), error);
  }
  if constexpr (std::is_same_v<Result, cl_int>) return error;
  return Result();
}

template <class Result, class... Parameters>
void refuse(Result(CL_API_CALL*& slot)(Parameters...)) {
  slot = &refusal<Result, Parameters...>;
}

// The Direct3D slots have no type outside Windows, where no loader calls them.
void refuse(void*& slot) { slot = reinterpret_cast<void*>(&refusal<cl_int, void*>); }

template <class... Slots>
void refuse_all(Slots&... slots) {
  (refuse(slots), ...);
}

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
      .clUnloadPlatformCompiler = clUnloadPlatformCompiler,
      .clEnqueueFillBuffer = clEnqueueFillBuffer,
      .clEnqueueFillImage = clEnqueueFillImage,
      .clEnqueueMigrateMemObjects = clEnqueueMigrateMemObjects,
      .clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList,
      .clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList,
      .clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform,
      .clCreateCommandQueueWithProperties = clCreateCommandQueueWithProperties,
  };
  refuse_all(
      t.clSetCommandQueueProperty, t.clCreateFromGLBuffer, t.clCreateFromGLTexture2D,
      t.clCreateFromGLTexture3D, t.clCreateFromGLRenderbuffer, t.clGetGLObjectInfo,
      t.clGetGLTextureInfo, t.clEnqueueAcquireGLObjects, t.clEnqueueReleaseGLObjects,
      t.clGetGLContextInfoKHR, t.clGetDeviceIDsFromD3D10KHR, t.clCreateFromD3D10BufferKHR,
      t.clCreateFromD3D10Texture2DKHR, t.clCreateFromD3D10Texture3DKHR,
      t.clEnqueueAcquireD3D10ObjectsKHR, t.clEnqueueReleaseD3D10ObjectsKHR, t.clCreateSubDevicesEXT,
      t.clRetainDeviceEXT, t.clReleaseDeviceEXT, t.clCreateEventFromGLsyncKHR, t.clCreateSubDevices,
      t.clCreateProgramWithBuiltInKernels, t.clCompileProgram, t.clLinkProgram,
      t.clGetKernelArgInfo, t.clCreateFromGLTexture, t.clGetDeviceIDsFromD3D11KHR,
      t.clCreateFromD3D11BufferKHR, t.clCreateFromD3D11Texture2DKHR,
      t.clCreateFromD3D11Texture3DKHR, t.clCreateFromDX9MediaSurfaceKHR,
      t.clEnqueueAcquireD3D11ObjectsKHR, t.clEnqueueReleaseD3D11ObjectsKHR,
      t.clGetDeviceIDsFromDX9MediaAdapterKHR, t.clEnqueueAcquireDX9MediaSurfacesKHR,
      t.clEnqueueReleaseDX9MediaSurfacesKHR, t.clCreateFromEGLImageKHR,
      t.clEnqueueAcquireEGLObjectsKHR, t.clEnqueueReleaseEGLObjectsKHR,
      t.clCreateEventFromEGLSyncKHR, t.clCreatePipe, t.clGetPipeInfo, t.clSVMAlloc, t.clSVMFree,
      t.clEnqueueSVMFree, t.clEnqueueSVMMemcpy, t.clEnqueueSVMMemFill, t.clEnqueueSVMMap,
      t.clEnqueueSVMUnmap, t.clCreateSamplerWithProperties, t.clSetKernelArgSVMPointer,
      t.clSetKernelExecInfo, t.clGetKernelSubGroupInfoKHR, t.clCloneKernel, t.clCreateProgramWithIL,
      t.clEnqueueSVMMigrateMem, t.clGetDeviceAndHostTimer, t.clGetHostTimer,
      t.clGetKernelSubGroupInfo, t.clSetDefaultDeviceCommandQueue, t.clSetProgramReleaseCallback,
      t.clSetProgramSpecializationConstant, t.clCreateBufferWithProperties,
      t.clCreateImageWithProperties, t.clSetContextDestructorCallback);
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
