// The platform, devices, contexts and queues.
#include <CL/cl_ext.h>

#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

cl_platform_id platform() {
  return query<cl_platform_id>(clGetDeviceInfo, find_devices().front(), CL_DEVICE_PLATFORM);
}

cl_context_properties property(const void* handle) {
  return reinterpret_cast<cl_context_properties>(handle);
}

TEST(Platform, DescribesItself) {
  const auto text = [](cl_platform_info name) {
    return query<std::string>(clGetPlatformInfo, platform(), name);
  };
  EXPECT_EQ(text(CL_PLATFORM_NAME), "r600cl");
  EXPECT_EQ(text(CL_PLATFORM_PROFILE), "FULL_PROFILE");
  EXPECT_THAT(text(CL_PLATFORM_VERSION), testing::StartsWith("OpenCL 3.0 "));
  EXPECT_THAT(text(CL_PLATFORM_EXTENSIONS), HasSubstr("cl_khr_icd"));
  EXPECT_EQ(clUnloadCompiler(), CL_SUCCESS);
  EXPECT_EQ(clUnloadPlatformCompiler(platform()), CL_SUCCESS);
}

TEST(Platform, ListsDevicesByType) {
  const cl_icd_dispatch& driver = table_of(platform());
  cl_uint count = 0;
  cl_device_id first = nullptr;
  cl_platform_id listed = nullptr;
  const auto list = [&](cl_device_type type) {
    return driver.clGetDeviceIDs(platform(), type, 1, &first, &count);
  };
  EXPECT_EQ(list(CL_DEVICE_TYPE_GPU), CL_SUCCESS);
  EXPECT_EQ(count, 2);
  EXPECT_EQ(list(CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU), CL_SUCCESS);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(first, find_devices().front());
  EXPECT_EQ(list(CL_DEVICE_TYPE_CPU), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(list(0), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(list(1 << 20), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(driver.clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 0, &first, &count),
            CL_INVALID_VALUE);
  EXPECT_EQ(driver.clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 1, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(driver.clGetPlatformIDs(0, &listed, &count), CL_INVALID_VALUE);
  EXPECT_EQ(driver.clGetPlatformIDs(1, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST(Device, AnswersEveryQueryOfItsVersion) {
  const cl_device_id device = find_devices().front();
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED;
       ++name) {
    // These numbers belong to extensions.
    const bool is_core =
        name != CL_DEVICE_HALF_FP_CONFIG && name != 0x105F && (name < 0x106A || name > 0x106E);
    size_t size = 0;
    EXPECT_EQ(clGetDeviceInfo(device, name, 0, nullptr, &size),
              is_core ? CL_SUCCESS : CL_INVALID_VALUE)
        << std::hex << name;
  }
  EXPECT_EQ(query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
  EXPECT_EQ(query<std::string>(clGetDeviceInfo, device, CL_DEVICE_VENDOR), "AMD");
  EXPECT_THAT(query<std::string>(clGetDeviceInfo, device, CL_DEVICE_VERSION),
              testing::StartsWith("OpenCL 3.0 "));
  EXPECT_EQ(clRetainDevice(device), CL_SUCCESS);
  EXPECT_EQ(clReleaseDevice(device), CL_SUCCESS);
}

TEST(Context, KeepsItsPropertiesAndIgnoresRepeatedDevices) {
  using Properties = std::array<cl_context_properties, 5>;
  const Properties properties{CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE, CL_CONTEXT_PLATFORM,
                              property(platform()), 0};
  const std::vector<cl_device_id> twice(2, find_devices().back());
  const Context context(
      create(clCreateContext, properties.data(), 2, twice.data(), nullptr, nullptr));
  EXPECT_EQ(query<Properties>(clGetContextInfo, context, CL_CONTEXT_PROPERTIES), properties);
  EXPECT_EQ(query<cl_uint>(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES), 1);
  EXPECT_EQ(query<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES), twice[0]);

  const Context all(create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr));
  EXPECT_EQ(query<cl_uint>(clGetContextInfo, all, CL_CONTEXT_NUM_DEVICES), 2);
}

TEST(Context, RefusesBadArguments) {
  const cl_device_id device = find_devices().front();
  const cl_icd_dispatch& driver = table_of(device);
  const auto with = [&](std::vector<cl_context_properties> properties) {
    properties.push_back(0);
    const cl_int error =
        error_of(driver.clCreateContext, properties.data(), 1, &device, nullptr, nullptr);
    EXPECT_EQ(error_of(driver.clCreateContextFromType, properties.data(), CL_DEVICE_TYPE_GPU,
                       nullptr, nullptr),
              error);
    return error;
  };
  const cl_context_properties ours = property(platform());
  EXPECT_EQ(with({CL_CONTEXT_PLATFORM, property(device)}), CL_INVALID_PLATFORM);
  EXPECT_EQ(with({CL_CONTEXT_PLATFORM, ours, CL_CONTEXT_PLATFORM, ours}), CL_INVALID_PROPERTY);
  EXPECT_EQ(with({CL_DEVICE_NAME, 1}), CL_INVALID_PROPERTY);
  EXPECT_EQ(with({CL_CONTEXT_INTEROP_USER_SYNC, 2}), CL_INVALID_PROPERTY);

  int data = 0;
  EXPECT_EQ(error_of(driver.clCreateContext, nullptr, 0, &device, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(error_of(driver.clCreateContext, nullptr, 1, nullptr, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(error_of(driver.clCreateContext, nullptr, 1, &device, nullptr, &data),
            CL_INVALID_VALUE);
  const auto from_type = [&](cl_device_type type, void* user_data) {
    return error_of(driver.clCreateContextFromType, nullptr, type, nullptr, user_data);
  };
  EXPECT_EQ(from_type(CL_DEVICE_TYPE_GPU, &data), CL_INVALID_VALUE);
  EXPECT_EQ(from_type(CL_DEVICE_TYPE_CPU, nullptr), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(from_type(0, nullptr), CL_INVALID_DEVICE_TYPE);
}

TEST(Context, TellsItsCallbackWhyACallFailed) {
  std::string heard;
  const auto listen = [](const char* sentence, const void*, size_t, void* to) {
    *static_cast<std::string*>(to) = sentence;
  };
  const cl_device_id device = find_devices().front();
  const Context context(create(clCreateContext, nullptr, 1, &device, +listen, &heard));
  const Queue queue = new_queue(context, device);
  const Buffer buffer(create(clCreateBuffer, context, 0, 16, nullptr));
  EXPECT_EQ(heard, "");

  Bytes host(32);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 8, 12, host.data(), NO_EVENTS);
  EXPECT_EQ(heard, "clEnqueueReadBuffer: 12 bytes at offset 8 do not fit a buffer of 16.");
  clFinish(reinterpret_cast<cl_command_queue>(buffer.get()));
  EXPECT_EQ(heard, "clFinish: the command queue is NULL, released, or an object of another kind.");
  clBuildProgram(unbuilt_program(context, "kernel void k() { oops; }"), 0, nullptr, "", nullptr,
                 nullptr);
  EXPECT_THAT(heard, AllOf(HasSubstr("clBuildProgram: "), HasSubstr("identifier 'oops'")));

  const Program program = unbuilt_program(context, kKernels);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const Kernel step(create(clCreateKernel, program, "step"));
  clSetKernelArg(step, 1, 8, host.data());
  EXPECT_EQ(heard, "clSetKernelArg: argument 1 (n) of kernel step takes 4 bytes, not 8.");
  clEnqueueTask(queue, step, NO_EVENTS);
  EXPECT_EQ(heard, "clEnqueueTask: argument 0 (data) of kernel step is not set.");
  clSVMAlloc(context, 0, 4, 4);
  EXPECT_EQ(heard, "clSVMAlloc: the device has no shared virtual memory.");
  error_of(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, +listen, &heard);
  EXPECT_EQ(heard, "clCreateContextFromType: there is no device of that type.");
}

TEST(Context, LivesAsLongAsItsObjects) {
  auto cl = std::make_unique<Session>();
  const Queue queue = new_queue(cl->context(), cl->device());
  const Buffer buffer = cl->buffer(Words{2});
  const Kernel step = cl->kernel(kKernels, "step");
  cl.reset();
  enqueue_step(queue, step, buffer, 1, 1);
  u32 result = 0;
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &result, NO_EVENTS));
  EXPECT_EQ(result, 7);
}

TEST(Queue, HasTheDeviceAndPropertiesThatItWasGiven) {
  const Session cl;
  const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  const Queue queue(
      create(clCreateCommandQueueWithProperties, cl.context(), cl.device(), list.data()));
  EXPECT_EQ(query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT), cl.context());
  EXPECT_EQ(query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE), cl.device());
  EXPECT_EQ(query<cl_bitfield>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES), list[1]);

  const auto error = [&](cl_device_id device, cl_bitfield properties) {
    return error_of(clCreateCommandQueue, cl.context(), device, properties);
  };
  EXPECT_EQ(error(find_devices().back(), 0), CL_INVALID_DEVICE);
  EXPECT_EQ(error(cl.device(), 1 << 10), CL_INVALID_VALUE);
  EXPECT_EQ(error(cl.device(), CL_QUEUE_ON_DEVICE), CL_INVALID_VALUE);
  EXPECT_EQ((query<std::array<cl_queue_properties, 3>>(clGetCommandQueueInfo, queue,
                                                       CL_QUEUE_PROPERTIES_ARRAY)),
            list);
  const std::array<cl_queue_properties, 3> on_device{
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  EXPECT_EQ(
      error_of(clCreateCommandQueueWithProperties, cl.context(), cl.device(), on_device.data()),
      CL_INVALID_QUEUE_PROPERTIES);
}

TEST(Queue, MayBeOutOfOrder) {
  const Session cl(find_devices().front(), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Buffer data = cl.buffer(Words{2});
  const Kernel step = cl.kernel(kKernels, "step");
  const Event first = enqueue_step(cl.queue(), step, data, 1, 1);
  enqueue_step(cl.queue(), step, data, 1, 2, {first});
  check(clEnqueueBarrierWithWaitList(cl.queue(), NO_EVENTS));
  EXPECT_THAT(cl.read<u32>(data), ElementsAre(23));
}

TEST(Context, CallsItsDestructorsLastFirstOnceNothingHoldsIt) {
  std::string calls;
  auto cl = std::make_unique<Session>();
  Buffer buffer = cl->buffer(4);
  check(clSetContextDestructorCallback(
      cl->context(), [](cl_context, void* to) { *static_cast<std::string*>(to) += 'a'; }, &calls));
  check(clSetContextDestructorCallback(
      cl->context(), [](cl_context, void* to) { *static_cast<std::string*>(to) += 'b'; }, &calls));
  cl.reset();
  EXPECT_EQ(calls, "");
  buffer.reset();
  EXPECT_EQ(calls, "ba");
}

TEST(Properties, OfSamplersAndBuffersAreCheckedAndKept) {
  using List = std::array<cl_properties, 3>;
  const Session cl;
  const List linear{CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  const Sampler sampler(create(clCreateSamplerWithProperties, cl.context(), linear.data()));
  EXPECT_EQ(query<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
  EXPECT_EQ(query<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
            CL_ADDRESS_CLAMP);
  EXPECT_EQ(query<cl_bool>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
  EXPECT_EQ(query<List>(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES), linear);
  const std::array<cl_properties, 5> twice{linear[0], linear[1], linear[0], linear[1], 0};
  EXPECT_EQ(error_of(clCreateSamplerWithProperties, cl.context(), twice.data()), CL_INVALID_VALUE);

  const Buffer buffer(
      create(clCreateBufferWithProperties, cl.context(), &linear.back(), 0, 4, nullptr));
  size_t size = 0;
  check(clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES, 0, nullptr, &size));
  EXPECT_EQ(size, sizeof(cl_properties));
  EXPECT_EQ(error_of(clCreateBufferWithProperties, cl.context(), linear.data(), 0, 4, nullptr),
            CL_INVALID_PROPERTY);
}

TEST(Kernel, ACloneStartsWithTheArgumentsAndThenHasItsOwn) {
  const Session cl;
  const Buffer data = cl.buffer(Words{2});
  const Kernel step = cl.kernel(kKernels, "step");
  set_arguments(step, data, 1U);
  const Kernel clone(create(clCloneKernel, step));
  set_arguments(step, data, 5U);
  cl.enqueue(clone, {1}, {});
  EXPECT_THAT(cl.read<u32>(data), ElementsAre(7));
}

TEST(Device, AnswersAsAmdsDriverDoes) {
  const Session cl;
  const auto ask = [&](cl_device_info name) {
    return query<cl_uint>(clGetDeviceInfo, cl.device(), name);
  };
  const auto name = query<std::string>(clGetDeviceInfo, cl.device(), CL_DEVICE_NAME);
  const bool is_cedar = name.starts_with("AMD CEDAR");
  EXPECT_THAT(name, HasSubstr(is_cedar ? "Cedar" : "Cayman"));
  EXPECT_EQ(ask(CL_DEVICE_SIMD_WIDTH_AMD), is_cedar ? 8 : 16);
  EXPECT_EQ(ask(CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD), is_cedar ? 5 : 4);
  EXPECT_EQ(ask(CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD), is_cedar ? 2 : 8);
  EXPECT_EQ(ask(CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD), 256);
  EXPECT_EQ(
      query<cl_device_topology_amd>(clGetDeviceInfo, cl.device(), CL_DEVICE_TOPOLOGY_AMD).raw.type,
      CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD);

  const auto free_kib = [&] {
    return query<std::array<size_t, 2>>(clGetDeviceInfo, cl.device(),
                                        CL_DEVICE_GLOBAL_FREE_MEMORY_AMD)[0];
  };
  size_t before = 0;  // many programs ask for only this
  check(clGetDeviceInfo(cl.device(), CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof before, &before,
                        nullptr));
  EXPECT_EQ(before, free_kib());
  const Buffer taken = cl.buffer(Bytes(32 * kMiB));
  EXPECT_LE(free_kib(), before - 16 * kKiB);
}

}  // namespace
}  // namespace r600cl::test
