// The minima of the OpenCL 3.0 specification's table of device queries. Each limit that the device
// reports must reach its minimum, and is then used in full.
#include <numeric>

#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

class Limits : public testing::Test, public Session {
 protected:
  template <class T>
  T limit(cl_device_info name, std::type_identity_t<T> minimum) const {
    const T value = query<T>(clGetDeviceInfo, device(), name);
    EXPECT_GE(value, minimum);
    return value;
  }

  // Builds `test`, whose parameters are `out` and `count` others, and whose body has a statement
  // for each. In the patterns, # stands for the number.
  Kernel repeating(size_t count, const std::string& parameter, const std::string& statement,
                   const std::string& more_parameters = "") const {
    std::string parameters, body;
    for (size_t i = 0; i < count; ++i) {
      for (const char c : ", " + parameter)
        parameters += c == '#' ? std::to_string(i) : std::string{c};
      for (const char c : statement) body += c == '#' ? std::to_string(i) : std::string{c};
    }
    return kernel(
        "kernel void test(global uint* out" + parameters + more_parameters + ") {" + body + "}",
        "test");
  }

  // Runs it, and expects out[i] to be i.
  void expect_counting(cl_kernel test, size_t count) const {
    const Buffer out = buffer(Words(count, ~0U));
    launch(test, {1}, {}, out);
    Words expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(read<u32>(out), expected);
  }

  // Writes the last texel from the host, and reads it in a kernel.
  void expect_reaches_corner(const Xyz& size) const {
    const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
    const bool is_3d = size.z > 1;
    const Buffer large(
        is_3d
            ? create(clCreateImage3D, context(), 0, &format, size.x, size.y, size.z, 0, 0, nullptr)
            : create(clCreateImage2D, context(), 0, &format, size.x, size.y, 0, nullptr));
    const u8 mark = 77;
    check(clEnqueueWriteImage(queue(), large, CL_TRUE, Xyz{size.x - 1, size.y - 1, size.z - 1},
                              Xyz{1, 1, 1}, 0, 0, &mark, NO_EVENTS));
    const Buffer out = buffer(4);
    launch(kernel(R"(
      kernel void corner(global uint* out, read_only IMAGE in) {
        const sampler_t plain = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
        *out = read_imageui(in, plain, get_image_dim(in) - 1).x;
      })",
                  "corner", is_3d ? "-DIMAGE=image3d_t" : "-DIMAGE=image2d_t"),
           {1}, {}, out, large);
    EXPECT_THAT(read<u32>(out), ElementsAre(mark));
  }
};

TEST_F(Limits, GroupsOfTheLargestSizeInEachDimension) {
  limit<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, 1);
  limit<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3);
  const auto most = limit<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, 1);
  EXPECT_THAT(
      (query<std::array<size_t, 3>>(clGetDeviceInfo, device(), CL_DEVICE_MAX_WORK_ITEM_SIZES)),
      testing::Each(most));
  const Kernel mark = kernel(R"(
    kernel void mark(global uint* out) {
      out[get_local_id(0) + get_local_id(1) + get_local_id(2)] += 1;
    })",
                             "mark");
  const Buffer out = buffer(Words(most));
  for (const Range& group : {Range{most, 1, 1}, Range{1, most, 1}, Range{1, 1, most}}) {
    launch(mark, group, group, out);
  }
  EXPECT_EQ(read<u32>(out), Words(most, 3));
}

TEST_F(Limits, TheLargestAllocation) {
  const auto all = query<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_GLOBAL_MEM_SIZE);
  const auto most = limit<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE, std::max(all / 4, 128 * kMiB));
  const Buffer large = buffer(most);
  u32 word = 2;
  check(clEnqueueWriteBuffer(queue(), large, CL_TRUE, most - 4, 4, &word, NO_EVENTS));
  const Kernel step = kernel(kKernels, "step");
  set_arguments(step, large, 1U);
  check(clEnqueueNDRangeKernel(queue(), step, 1, Xyz{most / 4 - 1}, Xyz{1}, nullptr, NO_EVENTS));
  check(clEnqueueReadBuffer(queue(), large, CL_TRUE, most - 4, 4, &word, NO_EVENTS));
  EXPECT_EQ(word, 7);
}

TEST_F(Limits, AllTheImagesAtOnce) {
  const auto reads = limit<cl_uint>(CL_DEVICE_MAX_READ_IMAGE_ARGS, 128);
  const auto writes = limit<cl_uint>(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, 64);
  std::string outputs, stores;
  for (u32 i = 0; i < writes; ++i) {
    outputs += fmt::format(", write_only image2d_t to{}", i);
    stores += fmt::format("if (# == {0}) write_imageui(to{0}, (int2)0, (uint4)out[#]);", i);
  }
  const Kernel test = repeating(
      reads, "read_only image2d_t in#",
      "out[#] = read_imageui(in#, CLK_ADDRESS_NONE | CLK_FILTER_NEAREST, (int2)0).x;" + stores,
      outputs);
  std::vector<Buffer> images;
  for (u32 i = 0; i < reads + writes; ++i) {
    images.push_back(image(kRgba8, 1, 1, &i));
    set_argument(test, 1 + i, images.back());
  }
  expect_counting(test, reads);
  for (u32 i = 0; i < writes; ++i) EXPECT_EQ(read_image<u8>(images[reads + i]), Bytes(4, i));
}

TEST_F(Limits, AllTheSamplers) {
  const auto count = limit<cl_uint>(CL_DEVICE_MAX_SAMPLERS, 16);
  const Kernel test = repeating(
      count, "sampler_t s#", "out[#] = # - # % 2 + read_imageui(in, s#, (float2)(-2.0f, 0.0f)).x;",
      ", read_only image2d_t in");
  std::vector<Sampler> samplers;
  for (u32 i = 0; i < count; ++i) {
    samplers.emplace_back(create(clCreateSampler, context(), CL_FALSE,
                                 i % 2 == 0 ? CL_ADDRESS_CLAMP : CL_ADDRESS_CLAMP_TO_EDGE,
                                 CL_FILTER_NEAREST));
    set_argument(test, 1 + i, samplers.back());
  }
  const Buffer one = image(kRgba8, 1, 1, Words{1}.data());
  set_argument(test, 1 + count, one);
  expect_counting(test, count);
}

TEST_F(Limits, TheLongestSidesOfImages) {
  expect_reaches_corner({limit<size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH, 16384), 2, 1});
  expect_reaches_corner({2, limit<size_t>(CL_DEVICE_IMAGE2D_MAX_HEIGHT, 16384), 1});
  expect_reaches_corner({limit<size_t>(CL_DEVICE_IMAGE3D_MAX_WIDTH, 2048), 2, 2});
  expect_reaches_corner({2, limit<size_t>(CL_DEVICE_IMAGE3D_MAX_HEIGHT, 2048), 2});
  expect_reaches_corner({2, 2, limit<size_t>(CL_DEVICE_IMAGE3D_MAX_DEPTH, 2048)});
  expect_reaches_corner({8192, 8192, 1});
}

TEST_F(Limits, AllTheRoomForArguments) {
  const size_t count = limit<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE, 1024) / 4 - 1;
  const Kernel test = repeating(count, "uint a#", "out[#] = a#;");
  for (u32 i = 0; i < count; ++i) set_argument(test, 1 + i, i);
  expect_counting(test, count);
}

TEST_F(Limits, AllTheConstantArguments) {
  const auto count = limit<cl_uint>(CL_DEVICE_MAX_CONSTANT_ARGS, 8);
  const Kernel test = repeating(count, "constant uint* c#", "out[#] = *c#;");
  std::vector<Buffer> constants;
  for (u32 i = 0; i < count; ++i) {
    constants.push_back(buffer(Words{i}));
    set_argument(test, 1 + i, constants.back());
  }
  expect_counting(test, count);
}

TEST_F(Limits, TheLargestConstantBuffer) {
  Words table(limit<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 64 * kKiB) / 4);
  table.back() = 5;
  const Buffer out = buffer(4);
  launch(kernel("kernel void k(global uint* out, constant uint* c, uint i) { *out = c[i]; }", "k"),
         {1}, {}, out, buffer(table), static_cast<u32>(table.size() - 1));
  EXPECT_THAT(read<u32>(out), ElementsAre(5));
}

TEST_F(Limits, AllTheLocalMemory) {
  const u32 words = limit<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, 32 * kKiB) / 4;
  const Kernel test = kernel(R"(
    kernel void test(global uint* out, local uint* all, uint words) {
      for (uint i = get_local_id(0); i < words; i += 256) all[i] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint i = get_local_id(0); i < words; i += 256) out[i] = all[words - 1 - i];
    })",
                             "test");
  const Buffer out = buffer(4 * words);
  launch(test, {256}, {256}, out, LocalBytes{4 * words}, words);
  Words expected(words);
  std::iota(expected.rbegin(), expected.rend(), 0);
  EXPECT_EQ(read<u32>(out), expected);
}

TEST_F(Limits, AlignmentForTheLargestType) {
  limit<cl_uint>(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, sizeof(cl_long16));
  const u32 bytes = limit<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 8 * sizeof(cl_long16)) / 8;
  const Kernel address = kernel("kernel void k(global uint* p) { *p = (uint)p; }", "k");
  std::vector<Buffer> buffers;
  for (size_t size = 5; size < 12; ++size) {
    buffers.push_back(buffer(size));
    launch(address, {1}, {}, buffers.back());
    EXPECT_EQ(read<u32>(buffers.back()).front() % bytes, 0);
  }
}

TEST_F(Limits, FloatsRoundToNearestAndHaveInfinitiesAndNans) {
  EXPECT_EQ(query<cl_bitfield>(clGetDeviceInfo, device(), CL_DEVICE_SINGLE_FP_CONFIG),
            CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  const Buffer values = buffer(std::vector<float>{0x1p24F, 3, 3e38F});
  launch(kernel("kernel void k(global float* v) { v[0] += v[1]; v[1] *= v[2]; v[2] = v[1] * 0; }",
                "k"),
         {1}, {}, values);
  EXPECT_THAT(read<float>(values), ElementsAre(0x1p24F + 4, INFINITY, testing::IsNan()));
}

}  // namespace
}  // namespace r600cl::test
