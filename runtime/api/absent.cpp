#include "runtime/api/absent.h"

#include <tuple>

#include <fmt/core.h>

#include "runtime/api/entry.h"
#include "runtime/core/kernel.h"

namespace r600cl::runtime {
namespace {

struct Refusal {
  const char* function = nullptr;
  const char* feature = nullptr;
  cl_int error = CL_INVALID_OPERATION;
};

// A bad first argument is reported ahead of the missing feature.
void check_subject(cl_device_id handle) { checked<Device>(handle); }
void check_subject(cl_context handle) { checked<Context>(handle); }
void check_subject(cl_command_queue handle) { checked<Queue>(handle); }
void check_subject(cl_program handle) { checked<Program>(handle); }
void check_subject(cl_kernel handle) { checked<Kernel>(handle); }
void check_subject(const void* /*handle*/) {}

template <class Subject>
cl_int refuse_call(const Refusal& refusal, Subject subject) noexcept {
  try {
    check_subject(subject);
    throw Error(refusal.error, fmt::format("the device has no {}", refusal.feature));
  } catch (const std::exception&) {
    return report_current_error(refusal.function, subject);
  }
}

// `Why` is a lambda's type, so that each call has a function of its own.
template <class Why, class Result, class... Parameters>
Result CL_API_CALL refusing(Parameters... arguments) {
  constexpr size_t kLast = sizeof...(Parameters) - 1;
  const std::tuple all(arguments...);
  [[maybe_unused]] const cl_int error = refuse_call(Why()(), std::get<0>(all));
  if constexpr (std::is_same_v<decltype(std::get<kLast>(all)), cl_int* const&> &&
                std::is_pointer_v<Result>) {
    set_error(std::get<kLast>(all), error);
  }
  if constexpr (std::is_same_v<Result, cl_int>) return error;
  return Result();
}

template <class Why, class Result, class... Parameters>
void refuse(Result(CL_API_CALL*& slot)(Parameters...), Why /*why*/) {
  slot = &refusing<Why, Result, Parameters...>;
}

// The Direct3D slots have no type outside Windows, where no loader calls them.
template <class Why>
void refuse(void*& slot, Why /*why*/) {
  slot = reinterpret_cast<void*>(&refusing<Why, cl_int, void*>);
}

}  // namespace

void refuse_absent_calls(cl_icd_dispatch& table) {
#define REFUSE(call, ...) refuse(table.call, [] { return Refusal{#call, __VA_ARGS__}; })
  REFUSE(clSVMAlloc, "shared virtual memory");
  REFUSE(clSVMFree, "shared virtual memory");
  REFUSE(clEnqueueSVMFree, "shared virtual memory");
  REFUSE(clEnqueueSVMMemcpy, "shared virtual memory");
  REFUSE(clEnqueueSVMMemFill, "shared virtual memory");
  REFUSE(clEnqueueSVMMap, "shared virtual memory");
  REFUSE(clEnqueueSVMUnmap, "shared virtual memory");
  REFUSE(clSetKernelArgSVMPointer, "shared virtual memory");
  REFUSE(clSetKernelExecInfo, "shared virtual memory");
  REFUSE(clEnqueueSVMMigrateMem, "shared virtual memory");
  REFUSE(clCreatePipe, "pipes");
  REFUSE(clGetPipeInfo, "pipes", CL_INVALID_MEM_OBJECT);
  REFUSE(clGetKernelSubGroupInfoKHR, "sub-groups");
  REFUSE(clGetKernelSubGroupInfo, "sub-groups");
  REFUSE(clCreateSubDevicesEXT, "sub-devices");
  REFUSE(clRetainDeviceEXT, "sub-devices");
  REFUSE(clReleaseDeviceEXT, "sub-devices");
  REFUSE(clCreateSubDevices, "sub-devices", CL_INVALID_VALUE);
  REFUSE(clCreateProgramWithBuiltInKernels, "built-in kernels", CL_INVALID_VALUE);
  REFUSE(clCreateProgramWithIL, "intermediate language");
  REFUSE(clSetProgramSpecializationConstant, "intermediate language");
  REFUSE(clSetProgramReleaseCallback, "destructors of programs");
  REFUSE(clGetDeviceAndHostTimer, "timer in step with the host's");
  REFUSE(clGetHostTimer, "timer in step with the host's");
  REFUSE(clSetDefaultDeviceCommandQueue, "queues of its own");
  REFUSE(clSetCommandQueueProperty, "queues that change their properties");
  REFUSE(clCreateFromEGLImageKHR, "sharing with EGL");
  REFUSE(clEnqueueAcquireEGLObjectsKHR, "sharing with EGL");
  REFUSE(clEnqueueReleaseEGLObjectsKHR, "sharing with EGL");
  REFUSE(clCreateEventFromEGLSyncKHR, "sharing with EGL");
  REFUSE(clCreateFromGLBuffer, "sharing with OpenGL");
  REFUSE(clCreateFromGLTexture2D, "sharing with OpenGL");
  REFUSE(clCreateFromGLTexture3D, "sharing with OpenGL");
  REFUSE(clCreateFromGLRenderbuffer, "sharing with OpenGL");
  REFUSE(clGetGLObjectInfo, "sharing with OpenGL");
  REFUSE(clGetGLTextureInfo, "sharing with OpenGL");
  REFUSE(clEnqueueAcquireGLObjects, "sharing with OpenGL");
  REFUSE(clEnqueueReleaseGLObjects, "sharing with OpenGL");
  REFUSE(clGetGLContextInfoKHR, "sharing with OpenGL");
  REFUSE(clCreateEventFromGLsyncKHR, "sharing with OpenGL");
  REFUSE(clCreateFromGLTexture, "sharing with OpenGL");
  REFUSE(clGetDeviceIDsFromD3D10KHR, "sharing with Direct3D");
  REFUSE(clCreateFromD3D10BufferKHR, "sharing with Direct3D");
  REFUSE(clCreateFromD3D10Texture2DKHR, "sharing with Direct3D");
  REFUSE(clCreateFromD3D10Texture3DKHR, "sharing with Direct3D");
  REFUSE(clEnqueueAcquireD3D10ObjectsKHR, "sharing with Direct3D");
  REFUSE(clEnqueueReleaseD3D10ObjectsKHR, "sharing with Direct3D");
  REFUSE(clGetDeviceIDsFromD3D11KHR, "sharing with Direct3D");
  REFUSE(clCreateFromD3D11BufferKHR, "sharing with Direct3D");
  REFUSE(clCreateFromD3D11Texture2DKHR, "sharing with Direct3D");
  REFUSE(clCreateFromD3D11Texture3DKHR, "sharing with Direct3D");
  REFUSE(clCreateFromDX9MediaSurfaceKHR, "sharing with Direct3D");
  REFUSE(clEnqueueAcquireD3D11ObjectsKHR, "sharing with Direct3D");
  REFUSE(clEnqueueReleaseD3D11ObjectsKHR, "sharing with Direct3D");
  REFUSE(clGetDeviceIDsFromDX9MediaAdapterKHR, "sharing with Direct3D");
  REFUSE(clEnqueueAcquireDX9MediaSurfacesKHR, "sharing with Direct3D");
  REFUSE(clEnqueueReleaseDX9MediaSurfacesKHR, "sharing with Direct3D");
#undef REFUSE
}

}  // namespace r600cl::runtime
