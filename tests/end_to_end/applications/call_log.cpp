// An OpenCL loader layer that appends "source", "launch KERNEL" and "failed FUNCTION ERROR" lines
// to the file named by CALL_LOG. Applications hide a driver's failures; this shows what really
// happened.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>
#include <type_traits>

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

namespace {

cl_icd_dispatch next;
cl_icd_dispatch layer;
std::FILE* call_log;

template <auto kSlot>
const char* name_of;

template <auto kSlot, class Result, class... Arguments>
Result logged(Arguments... arguments) {
  const auto note = [](cl_int error) {
    if (error != CL_SUCCESS) std::fprintf(call_log, "failed %s %d\n", name_of<kSlot>, error);
  };
  std::tuple all(arguments...);
  if constexpr (std::is_same_v<Result, cl_int>) {
    const cl_int error = std::apply(next.*kSlot, all);
    note(error);
    return error;
  } else {
    cl_int ignored = CL_SUCCESS;
    cl_int*& error = std::get<sizeof...(Arguments) - 1>(all);
    if (error == nullptr) error = &ignored;
    Result result = std::apply(next.*kSlot, all);
    note(*error);
    return result;
  }
}

template <auto kSlot, class... Rest>
cl_int logged_launch(cl_command_queue queue, cl_kernel kernel, Rest... rest) {
  std::array<char, 256> name{};
  next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  std::fprintf(call_log, "launch %s\n", name.data());
  return logged<kSlot, cl_int>(queue, kernel, rest...);
}

template <auto kSlot, class... Arguments>
cl_program logged_source(Arguments... arguments) {
  std::fputs("source\n", call_log);
  return logged<kSlot, cl_program>(arguments...);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the wrapper is a template's name
#define WATCH_WITH(wrapper, function)              \
  name_of<&cl_icd_dispatch::function> = #function; \
  layer.function = &(wrapper<&cl_icd_dispatch::function>)
// NOLINTEND(bugprone-macro-parentheses)
#define WATCH(function) WATCH_WITH(logged, function)

void watch_calls() {
  WATCH_WITH(logged_launch, clEnqueueNDRangeKernel);
  WATCH_WITH(logged_launch, clEnqueueTask);
  WATCH_WITH(logged_source, clCreateProgramWithSource);
  WATCH(clBuildProgram);
  WATCH(clCreateBuffer);
  WATCH(clCreateCommandQueue);
  WATCH(clCreateContext);
  WATCH(clCreateImage);
  WATCH(clCreateImage2D);
  WATCH(clCreateKernel);
  WATCH(clCreateProgramWithBinary);
  WATCH(clEnqueueCopyBuffer);
  WATCH(clEnqueueCopyBufferRect);
  WATCH(clEnqueueCopyBufferToImage);
  WATCH(clEnqueueFillBuffer);
  WATCH(clEnqueueMapBuffer);
  WATCH(clEnqueueReadBuffer);
  WATCH(clEnqueueReadBufferRect);
  WATCH(clEnqueueUnmapMemObject);
  WATCH(clEnqueueWriteBuffer);
  WATCH(clEnqueueWriteBufferRect);
  WATCH(clFinish);
  WATCH(clFlush);
  WATCH(clGetKernelWorkGroupInfo);
  WATCH(clGetProgramInfo);
  WATCH(clReleaseEvent);
  WATCH(clReleaseKernel);
  WATCH(clReleaseMemObject);
  WATCH(clSetEventCallback);
  WATCH(clSetKernelArg);
  WATCH(clWaitForEvents);
}

}  // namespace

cl_int clGetLayerInfo(cl_layer_info param_name, size_t /*size*/, void* param_value,
                      size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_value != nullptr) std::memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  *num_entries_ret = sizeof layer / sizeof(void*);
  const char* path = std::getenv("CALL_LOG");
  if (num_entries < *num_entries_ret || path == nullptr) return CL_INVALID_VALUE;
  call_log = std::fopen(path, "ae");
  if (call_log == nullptr) return CL_INVALID_VALUE;
  std::setvbuf(call_log, nullptr, _IOLBF, BUFSIZ);
  layer = next = *target_dispatch;
  watch_calls();
  *layer_dispatch_ret = &layer;
  return CL_SUCCESS;
}
