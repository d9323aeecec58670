// Every entry point is given valid arguments, of which one handle or the wait list is then spoilt.
#include <cstring>
#include <tuple>

#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

// One object of each kind.
struct Objects {
  Session cl;
  cl_context context = cl.context();
  cl_command_queue queue = cl.queue();
  cl_device_id device = cl.device();
  Buffer buffer = cl.buffer(Bytes(1024));
  Buffer image = cl.image(kRgba8, 4, 4, Bytes(64).data());
  Sampler sampler{create(clCreateSampler, context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST)};
  Program program = cl.program(kKernels);
  Kernel kernel{create(clCreateKernel, program, "step")};
  Event event = user_event(context);

  Objects() { set_arguments(kernel, buffer, 1U); }
};

template <class T>
constexpr cl_int kErrorFor = std::is_same_v<T, cl_platform_id>     ? CL_INVALID_PLATFORM
                             : std::is_same_v<T, cl_device_id>     ? CL_INVALID_DEVICE
                             : std::is_same_v<T, cl_context>       ? CL_INVALID_CONTEXT
                             : std::is_same_v<T, cl_command_queue> ? CL_INVALID_COMMAND_QUEUE
                             : std::is_same_v<T, cl_mem>           ? CL_INVALID_MEM_OBJECT
                             : std::is_same_v<T, cl_sampler>       ? CL_INVALID_SAMPLER
                             : std::is_same_v<T, cl_program>       ? CL_INVALID_PROGRAM
                             : std::is_same_v<T, cl_kernel>        ? CL_INVALID_KERNEL
                             : std::is_same_v<T, cl_event>         ? CL_INVALID_EVENT
                                                                   : CL_SUCCESS;

class Handles : public testing::Test, public Objects {
 protected:
  // A call with its arguments, some of which can be changed.
  struct Call {
    struct Handle {
      void* argument;
      cl_int error;
    };
    std::function<cl_int()> run;
    std::vector<Handle> handles;
    cl_uint* wait_count = nullptr;
    const cl_event** waits = nullptr;
  };

  template <class Result, class... Parameters>
  void refuses(const char* name, Result (*function)(Parameters...),
               std::type_identity_t<Parameters>... arguments) {
    SCOPED_TRACE(name);
    Call call;
    call.run = [&]() -> cl_int {
      if constexpr (std::is_pointer_v<Result>) {
        return function(arguments...) == nullptr ? error : CL_SUCCESS;
      } else {
        return function(arguments...);
      }
    };
    (note(call, arguments), ...);
    spoil(call);
  }

  template <class T>
  static void note(Call& call, T& argument) {
    if constexpr (kErrorFor<T> != CL_SUCCESS) call.handles.push_back({&argument, kErrorFor<T>});
    if constexpr (std::is_same_v<T, cl_uint>) call.wait_count = &argument;  // the last one
    if constexpr (std::is_same_v<T, const cl_event*>) call.waits = &argument;
  }

  void spoil(const Call& call) {
    for (const auto& [argument, expected] : call.handles) {
      void* good = nullptr;
      std::memcpy(&good, argument, sizeof good);
      const auto run_with = [&](const void* handle) {
        std::memcpy(argument, &handle, sizeof handle);
        const cl_int result = call.run();
        std::memcpy(argument, &good, sizeof good);
        return result;
      };
      for (const void* bad : bad_handles(expected)) EXPECT_EQ(run_with(bad), expected);
      const bool is_operand = expected == CL_INVALID_MEM_OBJECT || expected == CL_INVALID_KERNEL;
      if (call.waits != nullptr && is_operand) {
        EXPECT_EQ(run_with(foreign_twin(good)), CL_INVALID_CONTEXT);
      }
      if (call.waits != nullptr && expected == CL_INVALID_MEM_OBJECT && !takes_any_memory) {
        EXPECT_EQ(run_with(good == buffer.get() ? image.get() : buffer.get()), expected);
      }
    }
    if (call.waits != nullptr) spoil_wait_list(call);
  }

  void spoil_wait_list(const Call& call) {
    const auto run_with = [&](cl_uint count, const cl_event* waits) {
      *call.wait_count = count;
      *call.waits = waits;
      return call.run();
    };
    cl_event entry = event;
    EXPECT_EQ(run_with(1, nullptr), CL_INVALID_EVENT_WAIT_LIST);
    EXPECT_EQ(run_with(0, &entry), CL_INVALID_EVENT_WAIT_LIST);
    for (void* bad : bad_handles(CL_INVALID_EVENT)) {
      entry = static_cast<cl_event>(bad);
      EXPECT_EQ(run_with(1, &entry), CL_INVALID_EVENT_WAIT_LIST);
    }
    entry = foreign.event;
    EXPECT_EQ(run_with(1, &entry), CL_INVALID_CONTEXT);
    EXPECT_EQ(run_with(0, nullptr), CL_SUCCESS);
  }

  // Of another kind, released, not the driver's, unreadable, and NULL where that means nothing.
  std::vector<void*> bad_handles(cl_int expected) {
    std::vector<void*> bad{expected == CL_INVALID_SAMPLER ? static_cast<void*>(context) : sampler,
                           released, host.data(), reinterpret_cast<void*>(8)};
    if (expected != CL_INVALID_PLATFORM && !takes_null_device) bad.push_back(nullptr);
    return bad;
  }

  const void* foreign_twin(const void* handle) const {
    if (handle == kernel.get()) return foreign.kernel.get();
    return handle == buffer.get() ? foreign.buffer.get() : foreign.image.get();
  }

  Objects foreign;
  const cl_icd_dispatch& driver = table_of(context);
  cl_platform_id platform = query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  void* released = cl.buffer(4).get();
  Bytes host = Bytes(1024);
  const Xyz zero, one{1, 1, 1}, two{2, 0, 0};
  size_t size = 0;
  cl_int error = 0;
  bool takes_any_memory = false;
  bool takes_null_device = false;
};

#define REFUSES(function, ...) refuses(#function, driver.function, __VA_ARGS__)

TEST_F(Handles, AreCheckedByQueries) {
  cl_uint count = 0;
  REFUSES(clGetPlatformInfo, platform, CL_PLATFORM_NAME, 0, nullptr, &size);
  REFUSES(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  REFUSES(clGetDeviceInfo, device, CL_DEVICE_NAME, 0, nullptr, &size);
  REFUSES(clGetContextInfo, context, CL_CONTEXT_DEVICES, 0, nullptr, &size);
  REFUSES(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, 0, nullptr, &size);
  REFUSES(clGetMemObjectInfo, buffer, CL_MEM_SIZE, 0, nullptr, &size);
  REFUSES(clGetImageInfo, image, CL_IMAGE_WIDTH, 0, nullptr, &size);
  REFUSES(clGetSupportedImageFormats, context, 0, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count);
  REFUSES(clGetSamplerInfo, sampler, CL_SAMPLER_CONTEXT, 0, nullptr, &size);
  REFUSES(clGetProgramInfo, program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  REFUSES(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  REFUSES(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, 0, nullptr, &size);
  REFUSES(clGetEventInfo, event, CL_EVENT_CONTEXT, 0, nullptr, &size);
  REFUSES(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, 0, nullptr, &size);
  takes_null_device = true;
  REFUSES(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE, 0, nullptr, &size);
}

TEST_F(Handles, AreCheckedByCreation) {
  const cl_buffer_region region{0, 4};
  const cl_image_desc plane{CL_MEM_OBJECT_IMAGE2D, 4, 4, 1, 0, 0, 0, 0, 0, {}};
  const char* source = kKernels;
  const u8* binary = host.data();
  REFUSES(clCreateCommandQueue, context, device, 0, &error);
  REFUSES(clCreateCommandQueueWithProperties, context, device, nullptr, &error);
  REFUSES(clCreateBuffer, context, 0, 4, nullptr, &error);
  REFUSES(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
  REFUSES(clCreateImage2D, context, 0, &kRgba8, 4, 4, 0, nullptr, &error);
  REFUSES(clCreateImage3D, context, 0, &kRgba8, 4, 4, 4, 0, 0, nullptr, &error);
  REFUSES(clCreateImage, context, 0, &kRgba8, &plane, nullptr, &error);
  REFUSES(clCreateSampler, context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &error);
  REFUSES(clCreateProgramWithSource, context, 1, &source, nullptr, &error);
  REFUSES(clCreateProgramWithBinary, context, 1, &device, one, &binary, nullptr, &error);
  REFUSES(clCreateKernel, program, "step", &error);
  REFUSES(clCreateKernelsInProgram, program, 0, nullptr, nullptr);
  REFUSES(clCreateUserEvent, context, &error);
}

TEST_F(Handles, AreCheckedByRetainAndRelease) {
  for (const bool retains : {true, false}) {
    const auto pick = [&](auto retain, auto release) { return retains ? retain : release; };
    refuses("device", pick(driver.clRetainDevice, driver.clReleaseDevice), device);
    refuses("context", pick(driver.clRetainContext, driver.clReleaseContext), context);
    refuses("queue", pick(driver.clRetainCommandQueue, driver.clReleaseCommandQueue), queue);
    refuses("memory", pick(driver.clRetainMemObject, driver.clReleaseMemObject), buffer);
    refuses("sampler", pick(driver.clRetainSampler, driver.clReleaseSampler), sampler);
    refuses("program", pick(driver.clRetainProgram, driver.clReleaseProgram), program);
    refuses("kernel", pick(driver.clRetainKernel, driver.clReleaseKernel), kernel);
    refuses("event", pick(driver.clRetainEvent, driver.clReleaseEvent), event);
  }
}

TEST_F(Handles, AreCheckedByEnqueues) {
  void* data = host.data();
  REFUSES(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, 4, data, NO_EVENTS);
  REFUSES(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, 4, data, NO_EVENTS);
  REFUSES(clEnqueueCopyBuffer, queue, buffer, buffer, 0, 4, 4, NO_EVENTS);
  REFUSES(clEnqueueFillBuffer, queue, buffer, data, 4, 0, 4, NO_EVENTS);
  REFUSES(clEnqueueReadBufferRect, queue, buffer, CL_TRUE, zero, zero, one, 0, 0, 0, 0, data,
          NO_EVENTS);
  REFUSES(clEnqueueWriteBufferRect, queue, buffer, CL_TRUE, zero, zero, one, 0, 0, 0, 0, data,
          NO_EVENTS);
  REFUSES(clEnqueueCopyBufferRect, queue, buffer, buffer, zero, two, one, 0, 0, 0, 0, NO_EVENTS);
  REFUSES(clEnqueueReadImage, queue, image, CL_TRUE, zero, one, 0, 0, data, NO_EVENTS);
  REFUSES(clEnqueueWriteImage, queue, image, CL_TRUE, zero, one, 0, 0, data, NO_EVENTS);
  REFUSES(clEnqueueCopyImage, queue, image, image, zero, two, one, NO_EVENTS);
  REFUSES(clEnqueueFillImage, queue, image, data, zero, one, NO_EVENTS);
  REFUSES(clEnqueueCopyImageToBuffer, queue, image, buffer, zero, one, 0, NO_EVENTS);
  REFUSES(clEnqueueCopyBufferToImage, queue, buffer, image, 0, zero, one, NO_EVENTS);
  REFUSES(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS, &error);
  REFUSES(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, zero, one, &size, nullptr,
          NO_EVENTS, &error);
  REFUSES(clEnqueueNDRangeKernel, queue, kernel, 1, nullptr, one, nullptr, NO_EVENTS);
  REFUSES(clEnqueueTask, queue, kernel, NO_EVENTS);
  REFUSES(clEnqueueMarkerWithWaitList, queue, NO_EVENTS);
  REFUSES(clEnqueueBarrierWithWaitList, queue, NO_EVENTS);
  cl_mem migrant = buffer;
  REFUSES(clEnqueueMigrateMemObjects, queue, 1, &migrant, 0, NO_EVENTS);

  takes_any_memory = true;
  void* mapped = create(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, 8, 4, NO_EVENTS);
  REFUSES(clEnqueueUnmapMemObject, queue, buffer, mapped, NO_EVENTS);
  cl.finish();
}

TEST_F(Handles, AreCheckedByTheRest) {
  cl_event marker = nullptr;
  REFUSES(clSetMemObjectDestructorCallback, buffer, [](cl_mem, void*) {}, nullptr);
  REFUSES(clBuildProgram, program, 0, nullptr, "", nullptr, nullptr);
  REFUSES(clUnloadPlatformCompiler, platform);
  REFUSES(clSetKernelArg, kernel, 1, 4, host.data());
  REFUSES(clSetUserEventStatus, event, CL_COMPLETE);
  REFUSES(clSetEventCallback, event, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr);
  REFUSES(clEnqueueMarker, queue, &marker);
  REFUSES(clEnqueueBarrier, queue);
  REFUSES(clFlush, queue);
  REFUSES(clFinish, queue);
  REFUSES(clSetKernelArgSVMPointer, kernel, 0, nullptr);
  REFUSES(clSetProgramSpecializationConstant, program, 0, 0, nullptr);
  EXPECT_EQ(driver.clEnqueueSVMUnmap(nullptr, host.data(), NO_EVENTS), CL_INVALID_COMMAND_QUEUE);

  for (void* bad : bad_handles(CL_INVALID_EVENT)) {
    const std::array<cl_event, 2> events{event, static_cast<cl_event>(bad)};
    EXPECT_EQ(driver.clWaitForEvents(2, events.data()), CL_INVALID_EVENT);
    EXPECT_EQ(driver.clWaitForEvents(1, &events[1]), CL_INVALID_EVENT);
    EXPECT_EQ(driver.clEnqueueWaitForEvents(queue, 2, events.data()), CL_INVALID_EVENT);
    const auto bad_device = static_cast<cl_device_id>(bad);
    EXPECT_EQ(error_of(driver.clCreateContext, nullptr, 1, &bad_device, nullptr, nullptr),
              CL_INVALID_DEVICE);
    EXPECT_EQ(clBuildProgram(program, 1, &bad_device, "", nullptr, nullptr), CL_INVALID_DEVICE);
  }
  const std::array<cl_event, 2> mixed{event, foreign.event};
  EXPECT_EQ(clWaitForEvents(2, mixed.data()), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueWaitForEvents(queue, 2, mixed.data()), CL_INVALID_CONTEXT);
}

// The answer's size is given first; a place that is too small, or an unknown name, is an error.
template <class Function, class... Subjects>
void expect_query_rules(Function function, cl_uint name, const Subjects&... subjects) {
  size_t size = 0;
  ASSERT_EQ(function(subjects..., name, 0, nullptr, &size), CL_SUCCESS);
  Bytes answer(size + 1, 0xA5);
  EXPECT_EQ(function(subjects..., name, size - 1, answer.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(answer, Bytes(size + 1, 0xA5));
  EXPECT_EQ(function(subjects..., name, size + 1, answer.data(), nullptr), CL_SUCCESS);
  EXPECT_EQ(answer.back(), 0xA5);
  EXPECT_EQ(function(subjects..., 0xDEAD, size, answer.data(), nullptr), CL_INVALID_VALUE);
}

TEST_F(Handles, AllQueriesKeepToTheRoomThatTheyAreGiven) {
  expect_query_rules(clGetPlatformInfo, CL_PLATFORM_NAME, platform);
  expect_query_rules(clGetDeviceInfo, CL_DEVICE_MAX_WORK_ITEM_SIZES, device);
  expect_query_rules(clGetContextInfo, CL_CONTEXT_DEVICES, context);
  expect_query_rules(clGetCommandQueueInfo, CL_QUEUE_DEVICE, queue);
  expect_query_rules(clGetMemObjectInfo, CL_MEM_SIZE, buffer);
  expect_query_rules(clGetImageInfo, CL_IMAGE_FORMAT, image);
  expect_query_rules(clGetSamplerInfo, CL_SAMPLER_CONTEXT, sampler);
  expect_query_rules(clGetProgramInfo, CL_PROGRAM_SOURCE, program);
  expect_query_rules(clGetProgramBuildInfo, CL_PROGRAM_BUILD_STATUS, program, device);
  expect_query_rules(clGetKernelInfo, CL_KERNEL_FUNCTION_NAME, kernel);
  expect_query_rules(clGetKernelWorkGroupInfo, CL_KERNEL_WORK_GROUP_SIZE, kernel, device);
  expect_query_rules(clGetEventInfo, CL_EVENT_CONTEXT, event);

  const Session timed(device, CL_QUEUE_PROFILING_ENABLE);
  Event marker;
  check(clEnqueueMarker(timed.queue(), Into(marker)));
  timed.finish();
  expect_query_rules(clGetEventProfilingInfo, CL_PROFILING_COMMAND_END, marker);
}

template <class Handle, class Info>
void expect_counted(Handle handle, cl_int (*retain)(Handle), cl_int (*release)(Handle), Info info,
                    cl_uint name) {
  check(retain(handle));
  EXPECT_EQ(query<cl_uint>(info, handle, name), 2);
  check(release(handle));
  EXPECT_EQ(query<cl_uint>(info, handle, name), 1);
}

TEST_F(Handles, CountTheApplicationsReferences) {
  expect_counted(context, clRetainContext, clReleaseContext, clGetContextInfo,
                 CL_CONTEXT_REFERENCE_COUNT);
  expect_counted(queue, clRetainCommandQueue, clReleaseCommandQueue, clGetCommandQueueInfo,
                 CL_QUEUE_REFERENCE_COUNT);
  expect_counted(buffer.get(), clRetainMemObject, clReleaseMemObject, clGetMemObjectInfo,
                 CL_MEM_REFERENCE_COUNT);
  expect_counted(sampler.get(), clRetainSampler, clReleaseSampler, clGetSamplerInfo,
                 CL_SAMPLER_REFERENCE_COUNT);
  expect_counted(program.get(), clRetainProgram, clReleaseProgram, clGetProgramInfo,
                 CL_PROGRAM_REFERENCE_COUNT);
  expect_counted(kernel.get(), clRetainKernel, clReleaseKernel, clGetKernelInfo,
                 CL_KERNEL_REFERENCE_COUNT);
  expect_counted(event.get(), clRetainEvent, clReleaseEvent, clGetEventInfo,
                 CL_EVENT_REFERENCE_COUNT);
}

TEST_F(Handles, OneReleaseTooManyFreesNothingThatIsInUse) {
  const cl_program handle = program;
  program.reset();
  EXPECT_EQ(clReleaseProgram(handle), CL_INVALID_PROGRAM);
  cl.launch(kernel, {1}, {}, buffer, 7U);
  EXPECT_EQ(cl.read<u32>(buffer).front(), 7);
}

TEST_F(Handles, NoSlotOfTheDispatchTableIsEmpty) {
  std::array<void*, sizeof driver / sizeof(void*)> slots{};
  std::memcpy(slots.data(), &driver, sizeof driver);
  EXPECT_THAT(slots, testing::Each(testing::NotNull()));

  EXPECT_EQ(error_of(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(clSVMAlloc(context, 0, 4, 4), nullptr);
  EXPECT_EQ(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
  const std::array<cl_device_partition_property, 3> equally{CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  EXPECT_EQ(clCreateSubDevices(device, equally.data(), 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error_of(clCreateProgramWithBuiltInKernels, context, 1, &device, "k"),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueNativeKernel(
                queue, [](void*) {}, nullptr, 0, 0, nullptr, nullptr, NO_EVENTS),
            CL_INVALID_OPERATION);
}

}  // namespace
}  // namespace r600cl::test
