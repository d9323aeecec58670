// Programs, kernels and launches.
#include <CL/cl_r600cl.h>

#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

class Programs : public testing::Test, public Session {
 protected:
  static cl_int build(cl_program of, const char* options = nullptr) {
    return clBuildProgram(of, 0, nullptr, options, nullptr, nullptr);
  }
  template <class T>
  T build_info(cl_program of, cl_program_build_info name) const {
    return query<T>(clGetProgramBuildInfo, of, device(), name);
  }
  static Bytes binary_of(cl_program of) {
    Bytes binary(query<size_t>(clGetProgramInfo, of, CL_PROGRAM_BINARY_SIZES));
    u8* place = binary.data();
    check(clGetProgramInfo(of, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr));
    return binary;
  }
  cl_int load(const Bytes& binary, Program& loaded) const {
    const cl_device_id only = device();
    const size_t size = binary.size();
    const u8* bytes = binary.data();
    cl_int status = 1, error = 1;
    loaded =
        Program(clCreateProgramWithBinary(context(), 1, &only, &size, &bytes, &status, &error));
    EXPECT_EQ(status, error);
    return error;
  }
  u32 run_step(cl_program of) const {
    const Buffer data = buffer(Words{2});
    launch(Kernel(create(clCreateKernel, of, "step")), {1}, {}, data, 1U);
    return read<u32>(data).front();
  }
};
using Launches = Programs;

TEST_F(Programs, JoinTheirStringsAsEditorsSaveThem) {
  std::array strings{"kernel void step(global uint* out,\r\n", "\xEF\xBB\xBF uint n) {",
                     "*out = n + 4; } left out"};
  const std::array<size_t, 3> lengths{37, 0, 15};  // the first counts its NUL
  const Program joined(
      create(clCreateProgramWithSource, context(), 3, strings.data(), lengths.data()));
  EXPECT_EQ(query<std::string>(clGetProgramInfo, joined, CL_PROGRAM_SOURCE),
            "kernel void step(global uint* out,\r\n uint n) {*out = n + 4; }");
  check(build(joined));
  EXPECT_EQ(run_step(joined), 5);

  strings[1] = nullptr;
  for (const cl_uint count : {0, 2}) {
    EXPECT_EQ(error_of(clCreateProgramWithSource, context(), count, strings.data(), nullptr),
              CL_INVALID_VALUE);
  }
  EXPECT_EQ(error_of(clCreateProgramWithSource, context(), 1, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Programs, ReportEachBuildAndCanBeBuiltAgain) {
  const Program subject =
      unbuilt_program(context(), "kernel void step(global uint* out, uint n) { *out = VALUE; }");
  EXPECT_EQ(build_info<cl_int>(subject, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
  EXPECT_EQ(binary_of(subject), Bytes());
  EXPECT_EQ(error_of(clCreateKernel, subject, "step"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(clCreateKernelsInProgram(subject, 0, nullptr, nullptr), CL_INVALID_PROGRAM_EXECUTABLE);

  EXPECT_EQ(build(subject, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  EXPECT_EQ(build(subject), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(build_info<cl_int>(subject, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
  EXPECT_THAT(build_info<std::string>(subject, CL_PROGRAM_BUILD_LOG), HasSubstr("'VALUE'"));

  check(build(subject, "-D VALUE=8"));
  EXPECT_EQ(build_info<cl_int>(subject, CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
  EXPECT_EQ(build_info<std::string>(subject, CL_PROGRAM_BUILD_OPTIONS), "-D VALUE=8");
  EXPECT_EQ(build_info<std::string>(subject, CL_PROGRAM_BUILD_LOG), "");

  // A launch that is held back keeps its code, and does not stand in the way of a build.
  Kernel step(create(clCreateKernel, subject, "step"));
  const Event gate = user_event(context());
  const Buffer data = buffer(4);
  enqueue_step(queue(), step, data, 1, 0, {gate});
  EXPECT_EQ(build(subject, "-DVALUE=9"), CL_INVALID_OPERATION);
  step.reset();
  check(build(subject, "-DVALUE=9"));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read<u32>(data), ElementsAre(8));
  EXPECT_EQ(run_step(subject), 9);
}

TEST_F(Programs, CallBackWhenABuildIsOver) {
  const auto note = [](cl_program built, void* status) {
    const auto only = query<cl_device_id>(clGetProgramInfo, built, CL_PROGRAM_DEVICES);
    *static_cast<cl_int*>(status) =
        query<cl_int>(clGetProgramBuildInfo, built, only, CL_PROGRAM_BUILD_STATUS);
  };
  cl_int status = CL_BUILD_NONE;
  const Program good = unbuilt_program(context(), kKernels);
  check(clBuildProgram(good, 0, nullptr, "", note, &status));
  EXPECT_EQ(status, CL_BUILD_SUCCESS);
  clBuildProgram(unbuilt_program(context(), "oops"), 0, nullptr, "", note, &status);
  EXPECT_EQ(status, CL_BUILD_ERROR);

  const cl_device_id other = find_devices().back();
  EXPECT_EQ(clBuildProgram(good, 0, nullptr, "", nullptr, &status), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(good, 1, nullptr, "", nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(good, 0, &other, "", nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clBuildProgram(good, 1, &other, "", nullptr, nullptr), CL_INVALID_DEVICE);
}

TEST_F(Programs, GoOutAndComeInAsBinaries) {
  const Bytes binary = binary_of(program(kKernels));
  Program loaded;
  check(load(binary, loaded));
  EXPECT_EQ(binary_of(loaded), binary);
  EXPECT_EQ(run_step(loaded), 7);  // without a build, as many programs do
  EXPECT_EQ(build(loaded, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  check(build(loaded));
  EXPECT_EQ(run_step(loaded), 7);
  EXPECT_EQ(binary_of(loaded), binary);

  Bytes damaged = binary;
  damaged[damaged.size() / 2] ^= 1;
  EXPECT_EQ(load(damaged, loaded), CL_INVALID_BINARY);
  EXPECT_EQ(load({binary.begin(), binary.end() - 1}, loaded), CL_INVALID_BINARY);
  EXPECT_EQ(load(binary_of(Session(find_devices().back()).program(kKernels)), loaded),
            CL_INVALID_BINARY);
  EXPECT_EQ(load({}, loaded), CL_INVALID_VALUE);

  const cl_device_id other = find_devices().back();
  const size_t size = binary.size();
  const u8* bytes = binary.data();
  EXPECT_EQ(error_of(clCreateProgramWithBinary, context(), 1, &other, &size, &bytes, nullptr),
            CL_INVALID_DEVICE);
  EXPECT_EQ(error_of(clCreateProgramWithBinary, context(), 0, nullptr, &size, &bytes, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Programs, GiveTheirKernels) {
  const Program built = program(kKernels);
  EXPECT_EQ(error_of(clCreateKernel, built, "absent"), CL_INVALID_KERNEL_NAME);
  EXPECT_EQ(error_of(clCreateKernel, built, nullptr), CL_INVALID_VALUE);
  std::array<cl_kernel, 3> handles{};
  cl_uint count = 0;
  EXPECT_EQ(clCreateKernelsInProgram(built, 2, handles.data(), nullptr), CL_INVALID_VALUE);
  check(clCreateKernelsInProgram(built, 3, handles.data(), &count));
  EXPECT_EQ(count, 3);
  std::string seen;
  for (const cl_kernel handle : handles) {
    const Kernel held(handle);
    seen += query<std::string>(clGetKernelInfo, held, CL_KERNEL_FUNCTION_NAME) +
            std::to_string(query<cl_uint>(clGetKernelInfo, held, CL_KERNEL_NUM_ARGS));
    EXPECT_EQ(query<cl_program>(clGetKernelInfo, held, CL_KERNEL_PROGRAM), built.get());
    EXPECT_EQ(query<cl_context>(clGetKernelInfo, held, CL_KERNEL_CONTEXT), context());
  }
  EXPECT_EQ(seen, "step2sum3churn2");
}

TEST_F(Programs, ShowTheirMachineCodeThroughTheExtension) {
  const auto platform = query<cl_platform_id>(clGetDeviceInfo, device(), CL_DEVICE_PLATFORM);
  const auto code_info = reinterpret_cast<clGetKernelCodeInfoR600CL_fn>(
      clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelCodeInfoR600CL"));
  ASSERT_NE(code_info, nullptr);
  EXPECT_EQ(clGetExtensionFunctionAddress("clGetKernelCodeInfoR600CL"),
            reinterpret_cast<void*>(code_info));
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchCall"), nullptr);
  EXPECT_THAT(query<std::string>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS),
              HasSubstr("cl_r600cl_kernel_code"));

  const Kernel sum = kernel(kKernels, "sum");
  const auto count = [&](cl_uint name) {
    return query<cl_uint>(code_info, sum, device(), 64, name);
  };
  EXPECT_THAT(count(CL_KERNEL_CODE_REGISTERS_R600CL), AllOf(testing::Gt(0), testing::Lt(10)));
  EXPECT_EQ(count(CL_KERNEL_CODE_SPILLS_R600CL), 0);
  EXPECT_EQ(count(CL_KERNEL_CODE_FETCHES_R600CL), 2);
  EXPECT_THAT(query<std::string>(code_info, sum, device(), 0, CL_KERNEL_CODE_DISASSEMBLY_R600CL),
              HasSubstr("ADD_INT"));
  EXPECT_EQ(code_info(sum, device(), 257, CL_KERNEL_CODE_WORDS_R600CL, 0, nullptr, nullptr),
            CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(code_info(sum, device(), 0, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

constexpr const char* kLaunched = R"(
  kernel void ids(global uint* out) {
    uint at = 0;
    for (int d = 2; d >= 0; --d)
      at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    out[at] = get_work_dim() << 24 | get_global_id(2) << 16 | get_global_id(1) << 8 | get_global_id(0);
  }
  kernel void is_null(global uint* out, global uint* a, constant uint* b) { *out = !a + 2 * !b; }
  __attribute__((reqd_work_group_size(4, 2, 1)))
  kernel void fixed(global uint* out, local uint* given) {
    local uint own[8];
    const uint i = get_local_id(1) * 4 + get_local_id(0);
    own[i] = given[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = own[7 - i] + 10 * given[i ^ 1];
  })";

TEST_F(Launches, CoverTheirRangeFromItsOffset) {
  const Kernel ids = kernel(kLaunched, "ids");
  for (cl_uint dimensions = 1; dimensions <= 3; ++dimensions) {
    const Xyz size{67, dimensions > 1 ? 6U : 1U, dimensions > 2 ? 5U : 1U};
    const Xyz offset{3, dimensions > 1 ? 20U : 0U, dimensions > 2 ? 9U : 0U};
    Words expected;
    for (size_t i = 0; i < size.x * size.y * size.z; ++i) {
      expected.push_back(dimensions << 24 | (offset.z + i / size.x / size.y) << 16 |
                         (offset.y + i / size.x % size.y) << 8 | (offset.x + i % size.x));
    }
    const Xyz group{1, 3, 5};
    for (const size_t* local : {static_cast<const size_t*>(nullptr), &group.x}) {
      const Buffer out = buffer(Words(expected.size()));
      set_arguments(ids, out);
      check(clEnqueueNDRangeKernel(queue(), ids, dimensions, offset, size, local, NO_EVENTS));
      EXPECT_EQ(read<u32>(out), expected);
    }
  }
}

TEST_F(Launches, RefuseBadRanges) {
  const Kernel ids = kernel(kLaunched, "ids");
  const Buffer out = buffer(4);
  set_arguments(ids, out);
  const auto error = [&](cl_uint dimensions, const size_t* global, const size_t* local = nullptr,
                         const size_t* offset = nullptr) {
    return clEnqueueNDRangeKernel(queue(), ids, dimensions, offset, global, local, NO_EVENTS);
  };
  const Xyz cube{512, 512, 512};
  EXPECT_EQ(error(0, cube), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(error(4, cube), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(error(1, nullptr), CL_SUCCESS);
  EXPECT_EQ(error(2, Xyz{1, 0}), CL_SUCCESS);
  EXPECT_EQ(error(1, Xyz{size_t{1} << 32}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(error(1, cube, nullptr, Xyz{0xFFFF'FF00}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(error(1, cube, nullptr, Xyz{kHuge}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(error(1, cube, Xyz{7}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(error(1, cube, Xyz{0}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(error(3, cube, Xyz{8, 8, 8}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(error(1, cube, Xyz{512}), CL_INVALID_WORK_ITEM_SIZE);
}

TEST_F(Launches, KeepToTheRequiredGroupAndTheLocalMemory) {
  const Kernel fixed = kernel(kLaunched, "fixed");
  const Buffer out = buffer(32);
  launch(fixed, {4, 2}, {4, 2}, out, LocalBytes{32});
  EXPECT_THAT(read<u32>(out), ElementsAre(17, 6, 35, 24, 53, 42, 71, 60));
  EXPECT_THAT((query<std::array<size_t, 3>>(clGetKernelWorkGroupInfo, fixed, nullptr,
                                            CL_KERNEL_COMPILE_WORK_GROUP_SIZE)),
              ElementsAre(4, 2, 1));
  EXPECT_EQ(query<cl_ulong>(clGetKernelWorkGroupInfo, fixed, device(), CL_KERNEL_LOCAL_MEM_SIZE),
            64);

  const auto error = [&](const size_t* local) {
    return clEnqueueNDRangeKernel(queue(), fixed, 2, nullptr, Xyz{4, 2}, local, NO_EVENTS);
  };
  EXPECT_EQ(error(nullptr), CL_SUCCESS);
  EXPECT_EQ(error(Xyz{2, 2}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(clEnqueueTask(queue(), fixed, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE);
  const auto all = query<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_LOCAL_MEM_SIZE);
  for (const size_t bytes : {all - 31, size_t{1} << 32, kHuge}) {
    set_argument(fixed, 1, LocalBytes{bytes});
    EXPECT_EQ(error(Xyz{4, 2}), CL_OUT_OF_RESOURCES);
  }
}

TEST_F(Launches, RefuseBadArguments) {
  const Kernel step = kernel(kKernels, "step"), fixed = kernel(kLaunched, "fixed");
  const auto set = [&](cl_mem memory) { return clSetKernelArg(step, 0, sizeof memory, &memory); };
  const u64 value = 0;
  EXPECT_EQ(clSetKernelArg(step, 2, 4, &value), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(step, 1, 4, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(step, 1, 8, &value), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(step, 0, 4, &value), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(fixed, 1, 8, &value), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(fixed, 1, 0, nullptr), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(set(image(kRgba8, 1, 1)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(Session().buffer(4)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(reinterpret_cast<cl_mem>(8)), CL_INVALID_MEM_OBJECT);

  Buffer data = buffer(4);
  check(set(data));
  EXPECT_EQ(clEnqueueTask(queue(), step, NO_EVENTS), CL_INVALID_KERNEL_ARGS);
  set_argument(step, 1, 1U);
  data.reset();
  EXPECT_EQ(clEnqueueTask(queue(), step, NO_EVENTS), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Launches, TakeNullForABuffer) {
  const Kernel is_null = kernel(kLaunched, "is_null");
  const Buffer out = buffer(4);
  launch(is_null, {1}, {}, out, cl_mem{}, out);
  EXPECT_THAT(read<u32>(out), ElementsAre(1));
  set_argument(is_null, 1, out);
  check(clSetKernelArg(is_null, 2, sizeof(cl_mem), nullptr));
  check(clEnqueueTask(queue(), is_null, NO_EVENTS));
  EXPECT_THAT(read<u32>(out), ElementsAre(2));
}

TEST_F(Launches, TakeOneBufferTwice) {
  const Kernel twice = kernel(R"(
    kernel void twice(global uint* a, global uint* b) {
      const uint before = *b;
      *a = before + 1;
      b[1] = *b;
    })",
                              "twice");
  const Buffer both = buffer(Words{5, 0}), apart = buffer(Words{5, 0});
  launch(twice, {1}, {}, both, both);
  EXPECT_THAT(read<u32>(both), ElementsAre(6, 6));
  launch(twice, {1}, {}, sub_buffer(both, 0, 4), both);
  EXPECT_THAT(read<u32>(both), ElementsAre(7, 7));
  launch(twice, {1}, {}, both, apart);
  EXPECT_THAT(read<u32>(apart), ElementsAre(5, 5));
}

}  // namespace
}  // namespace r600cl::test
