// Images and samplers as objects. What kernels read and write in detail is in tests/runtime/images.
#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

class Images : public testing::Test, public Session {
 protected:
  // Of kRgba8; 2D if its depth is 1.
  Buffer make(const Xyz& size, cl_mem_flags flags, void* host, size_t row = 0,
              size_t slice = 0) const {
    cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, size.x, size.y, size.z, 0, row, slice, 0, 0, {}};
    if (size.z == 1) shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    return Buffer(create(clCreateImage, context(), flags, &kRgba8, &shape, host));
  }

  Bytes texels(cl_mem from, const Xyz& size) const {
    Bytes bytes(4 * size.x * size.y * size.z);
    check(clEnqueueReadImage(queue(), from, CL_TRUE, Xyz{}, size, 0, 0, bytes.data(), NO_EVENTS));
    return bytes;
  }

  std::vector<cl_image_format> formats(cl_mem_flags flags, cl_mem_object_type type) const {
    cl_uint count = 0;
    check(clGetSupportedImageFormats(context(), flags, type, 0, nullptr, &count));
    std::vector<cl_image_format> all(count);
    check(clGetSupportedImageFormats(context(), flags, type, count, all.data(), nullptr));
    return all;
  }
};

// Texels of four bytes in host memory.
struct View {
  u8* base;
  size_t row, slice;

  View at(const Xyz& p) const { return {base + 4 * p.x + p.y * row + p.z * slice, row, slice}; }
  void take(const View& from, const Xyz& region) const {
    for (size_t z = 0; z < region.z; ++z) {
      for (size_t y = 0; y < region.y; ++y) {
        std::copy_n(from.at({0, y, z}).base, 4 * region.x, at({0, y, z}).base);
      }
    }
  }
};

View packed(Bytes& bytes, const Xyz& size) {
  return {bytes.data(), 4 * size.x, 4 * size.x * size.y};
}

TEST_F(Images, TheRequiredAndTheNarrowFormatsAreOffered) {
  for (const cl_mem_object_type type : {CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D}) {
    const std::vector<cl_image_format> all = formats(CL_MEM_READ_WRITE, type);
    const auto offers = [&](cl_channel_order order, cl_channel_type data) {
      return std::ranges::any_of(all, [&](const cl_image_format& format) {
        return format.image_channel_order == order && format.image_channel_data_type == data;
      });
    };
    for (const cl_channel_order order : {CL_R, CL_RG, CL_RGBA}) {
      for (cl_channel_type data = CL_SIGNED_INT8; data <= CL_FLOAT; ++data) {
        EXPECT_TRUE(offers(order, data));
      }
      EXPECT_TRUE(offers(order, CL_UNORM_INT8) && offers(order, CL_UNORM_INT16));
    }
    EXPECT_TRUE(offers(CL_BGRA, CL_UNORM_INT8));
  }
  cl_image_format one{};
  const auto error = [&](cl_mem_flags flags, cl_mem_object_type type, cl_uint room) {
    return clGetSupportedImageFormats(context(), flags, type, room, &one, nullptr);
  };
  EXPECT_EQ(error(0, CL_MEM_OBJECT_IMAGE2D, 1), CL_SUCCESS);
  EXPECT_EQ(error(0, CL_MEM_OBJECT_IMAGE2D, 0), CL_INVALID_VALUE);
  EXPECT_EQ(error(0, CL_MEM_OBJECT_BUFFER, 1), CL_INVALID_VALUE);
  EXPECT_EQ(error(1 << 20, CL_MEM_OBJECT_IMAGE2D, 1), CL_INVALID_VALUE);
}

TEST_F(Images, CreationRefusesBadArguments) {
  Bytes host(1024);
  const auto plane = [&](const cl_image_format* format, size_t width, size_t height,
                         cl_mem_flags flags = 0, size_t row = 0, void* pointer = nullptr) {
    return error_of(clCreateImage2D, context(), flags, format, width, height, row, pointer);
  };
  const cl_image_format unknown{CL_RGBA, 0}, mismatched{CL_BGRA, CL_FLOAT};
  EXPECT_EQ(plane(nullptr, 4, 4), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(plane(&unknown, 4, 4), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(plane(&mismatched, 4, 4), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  for (const cl_image_format valid : {cl_image_format{CL_RGBx, CL_UNORM_SHORT_565},
                                      {CL_sRGBA, CL_UNORM_INT8},
                                      {CL_DEPTH, CL_FLOAT},
                                      {CL_ABGR, CL_UNORM_INT8},
                                      {CL_RGBA, CL_UNORM_INT_101010_2}}) {
    EXPECT_EQ(plane(&valid, 4, 4), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  }
  EXPECT_EQ(plane(&kRgba8, 4, 4, CL_MEM_READ_ONLY | CL_MEM_READ_WRITE), CL_INVALID_VALUE);
  EXPECT_EQ(plane(&kRgba8, 4, 4, CL_MEM_USE_HOST_PTR), CL_INVALID_HOST_PTR);
  EXPECT_EQ(plane(&kRgba8, 4, 4, 0, 0, host.data()), CL_INVALID_HOST_PTR);
  EXPECT_EQ(plane(&kRgba8, 0, 4), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(plane(&kRgba8, 4, 16385), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(plane(&kRgba8, 4, 4, 0, 16), CL_INVALID_IMAGE_SIZE);
  for (const size_t row : {size_t{12}, size_t{18}, kHuge - 3}) {
    EXPECT_EQ(plane(&kRgba8, 4, 4, CL_MEM_COPY_HOST_PTR, row, host.data()), CL_INVALID_IMAGE_SIZE);
  }

  const auto volume = [&](size_t side, size_t depth, size_t slice) {
    return error_of(clCreateImage3D, context(), CL_MEM_COPY_HOST_PTR, &kRgba8, side, side, depth, 0,
                    slice, host.data());
  };
  EXPECT_EQ(volume(4, 1, 0), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(volume(4, 2049, 0), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(volume(4, 2, 48), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(volume(4, 2, 68), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(volume(2048, 2048, 0), CL_MEM_OBJECT_ALLOCATION_FAILURE);

  const cl_image_desc line{CL_MEM_OBJECT_IMAGE1D_BUFFER, 4, 1, 1, 0, 0, 0, 0, 0, {}};
  EXPECT_EQ(error_of(clCreateImage, context(), 0, &kRgba8, &line, nullptr),
            CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(error_of(clCreateImage, context(), 0, &kRgba8, nullptr, nullptr),
            CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(Images, DescribeThemselves) {
  Bytes host(1024);
  const auto sizes = [](cl_mem of) {
    std::vector<size_t> all;
    for (cl_image_info name = CL_IMAGE_ELEMENT_SIZE; name <= CL_IMAGE_DEPTH; ++name) {
      all.push_back(query<size_t>(clGetImageInfo, of, name));
    }
    return all;
  };
  const Buffer volume = make({5, 3, 2}, CL_MEM_USE_HOST_PTR, host.data(), 24, 96);
  EXPECT_THAT(sizes(volume), ElementsAre(4, 24, 96, 5, 3, 2));
  EXPECT_THAT(sizes(image({CL_RG, CL_FLOAT}, 7, 9)), ElementsAre(8, 56, 0, 7, 9, 0));
  EXPECT_EQ(query<cl_image_format>(clGetImageInfo, volume, CL_IMAGE_FORMAT).image_channel_order,
            CL_RGBA);
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, volume, CL_MEM_TYPE), CL_MEM_OBJECT_IMAGE3D);
  EXPECT_EQ(clGetImageInfo(buffer(4), CL_IMAGE_WIDTH, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(Images, TransfersRefuseBadRegions) {
  const Buffer a = image(kRgba8, 4, 4), b = image(kRgba8, 4, 4), linear = buffer(64);
  const cl_command_queue q = queue();
  Bytes host(256);
  const Xyz zero, all{4, 4, 1};
  size_t pitch = 0;
  using Box = std::pair<Xyz, Xyz>;
  for (const auto& [at, region] : {Box{{1, 0, 0}, all}, Box{{0, 0, 1}, all}, Box{zero, {4, 4, 2}},
                                   Box{zero, {0, 4, 1}}, Box{{0, kHuge, 0}, all}}) {
    EXPECT_THAT(
        (std::vector{clEnqueueReadImage(q, a, CL_TRUE, at, region, 0, 0, host.data(), NO_EVENTS),
                     clEnqueueWriteImage(q, a, CL_TRUE, at, region, 0, 0, host.data(), NO_EVENTS),
                     clEnqueueCopyImage(q, a, b, at, zero, region, NO_EVENTS),
                     clEnqueueCopyImage(q, a, b, zero, at, region, NO_EVENTS),
                     clEnqueueCopyImageToBuffer(q, a, linear, at, region, 0, NO_EVENTS),
                     clEnqueueCopyBufferToImage(q, linear, a, 0, at, region, NO_EVENTS),
                     clEnqueueFillImage(q, a, host.data(), at, region, NO_EVENTS),
                     error_of(clEnqueueMapImage, q, a, CL_TRUE, CL_MAP_READ, at, region, &pitch,
                              nullptr, NO_EVENTS)}),
        testing::Each(CL_INVALID_VALUE));
  }
  const Buffer volume = make({4, 4, 2}, 0, nullptr);
  EXPECT_THAT(
      (std::vector{
          clEnqueueReadImage(q, a, CL_TRUE, zero, all, 0, 0, nullptr, NO_EVENTS),
          clEnqueueReadImage(q, a, CL_TRUE, zero, all, 12, 0, host.data(), NO_EVENTS),
          clEnqueueWriteImage(q, a, CL_TRUE, zero, all, 16, 64, host.data(), NO_EVENTS),
          clEnqueueCopyImageToBuffer(q, a, linear, zero, all, 4, NO_EVENTS),
          clEnqueueCopyBufferToImage(q, linear, a, kHuge, zero, all, NO_EVENTS),
          clEnqueueFillImage(q, a, nullptr, zero, all, NO_EVENTS),
          error_of(clEnqueueMapImage, q, a, CL_TRUE, 0, zero, all, nullptr, nullptr, NO_EVENTS),
          error_of(clEnqueueMapImage, q, volume, CL_TRUE, 0, zero, all, &pitch, nullptr,
                   NO_EVENTS)}),
      testing::Each(CL_INVALID_VALUE));
  EXPECT_EQ(clEnqueueCopyImage(q, a, image({CL_R, CL_FLOAT}, 4, 4), zero, zero, all, NO_EVENTS),
            CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(clEnqueueCopyImage(q, a, a, zero, Xyz{1, 1, 0}, Xyz{2, 2, 1}, NO_EVENTS),
            CL_MEM_COPY_OVERLAP);
}

TEST_F(Images, EveryTransferMovesExactlyItsTexels) {
  std::minstd_rand random(3);
  for (int round = 0; round < 40; ++round) {
    const Xyz size{1 + random() % 70, 1 + random() % 5, 1 + random() % 3};
    const Xyz region{1 + random() % size.x, 1 + random() % size.y, 1 + random() % size.z};
    const auto somewhere = [&] {
      return Xyz{random() % (size.x - region.x + 1), random() % (size.y - region.y + 1),
                 random() % (size.z - region.z + 1)};
    };
    const size_t row = 4 * (size.x + random() % 3), slice = row * (size.y + random() % 2);
    const size_t given_slice = size.z > 1 ? slice : 0;
    Bytes initial = random_bytes(slice * size.z, round + 1), model(4 * size.x * size.y * size.z);
    const View ours = packed(model, size);
    ours.take({initial.data(), row, slice}, size);
    const Buffer subject = make(size, round % 2 == 0 ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR,
                                initial.data(), row, given_slice);

    Bytes host = random_bytes(initial.size(), round + 100);
    Xyz at = somewhere();
    check(clEnqueueWriteImage(queue(), subject, CL_TRUE, at, region, row, given_slice, host.data(),
                              NO_EVENTS));
    ours.at(at).take({host.data(), row, slice}, region);

    // Out through a buffer and another image, and in again elsewhere.
    const Buffer linear = buffer(model.size() + 3), other = make(size, 0, nullptr);
    const Xyz from = somewhere(), between = somewhere(), to = somewhere();
    check(clEnqueueCopyImageToBuffer(queue(), subject, linear, from, region, 3, NO_EVENTS));
    check(clEnqueueCopyBufferToImage(queue(), linear, other, 3, between, region, NO_EVENTS));
    check(clEnqueueCopyImage(queue(), other, subject, between, to, region, NO_EVENTS));
    Bytes before = model;
    ours.at(to).take(packed(before, size).at(from), region);

    at = somewhere();
    View mapped{};
    mapped.base =
        static_cast<u8*>(create(clEnqueueMapImage, queue(), subject, CL_TRUE, CL_MAP_WRITE, at,
                                region, &mapped.row, &mapped.slice, NO_EVENTS));
    const Xyz corner{region.x - 1, region.y - 1, region.z - 1};
    ++*mapped.at(corner).base;
    ++*ours.at(at).at(corner).base;
    check(clEnqueueUnmapMemObject(queue(), subject, mapped.base, NO_EVENTS));
    ASSERT_EQ(texels(subject, size), model);

    Bytes expected = host;
    check(clEnqueueReadImage(queue(), subject, CL_TRUE, at, region, row, given_slice, host.data(),
                             NO_EVENTS));
    View{expected.data(), row, slice}.take(ours.at(at), region);
    ASSERT_EQ(host, expected);
  }
}

TEST_F(Images, AFillStoresWhatAKernelWould) {
  const Program writers = program(R"(
    kernel void f(write_only image2d_t to, float4 c) { write_imagef(to, (int2)(0, 0), c); }
    kernel void i(write_only image2d_t to, int4 c) { write_imagei(to, (int2)(0, 0), c); }
    kernel void u(write_only image2d_t to, uint4 c) { write_imageui(to, (int2)(0, 0), c); })");
  const cl_float4 real{{0.25F, -0.75F, 1.5F, 0.125F}};
  const cl_int4 whole{{5, -200, 70000, 300}};
  for (const cl_image_format& format : formats(CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D)) {
    const cl_channel_type type = format.image_channel_data_type;
    const bool is_whole = type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32;
    const Kernel write(create(clCreateKernel, writers,
                              !is_whole                 ? "f"
                              : type <= CL_SIGNED_INT32 ? "i"
                                                        : "u"));
    const Buffer target = image(format, 2, 1);
    is_whole ? launch(write, {1}, {}, target, whole) : launch(write, {1}, {}, target, real);
    check(clEnqueueFillImage(queue(), target, is_whole ? static_cast<const void*>(&whole) : &real,
                             Xyz{1, 0, 0}, Xyz{1, 1, 1}, NO_EVENTS));
    const Bytes both = read_image<u8>(target);
    const auto middle = both.begin() + both.size() / 2;
    EXPECT_EQ(Bytes(both.begin(), middle), Bytes(middle, both.end()))
        << std::hex << format.image_channel_order << " " << type;
  }
}

TEST_F(Images, SamplersReachKernelsWithTheirModes) {
  const Kernel sample = kernel(R"(
    kernel void sample(global float* out, read_only image2d_t in, sampler_t how, float x) {
      *out = read_imagef(in, how, (float2)(x, 0.5f)).x;
    })",
                               "sample");
  const std::vector<float> values{10, 20, 30, 40};
  const Buffer line = image({CL_R, CL_FLOAT}, 4, 1, values.data()), out = buffer(4);
  const auto at = [&](float x, cl_bool normalized, cl_uint addressing, cl_uint filter) {
    const Sampler sampler(create(clCreateSampler, context(), normalized, addressing, filter));
    EXPECT_EQ(query<cl_bool>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS), normalized);
    EXPECT_EQ(query<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE), addressing);
    EXPECT_EQ(query<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE), filter);
    launch(sample, {1}, {}, out, line, sampler, x);
    return read<float>(out).front();
  };
  EXPECT_EQ(at(2.25F, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST), 30);
  EXPECT_EQ(at(2, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR), 25);
  EXPECT_EQ(at(1.3F, CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST), 40);
  EXPECT_EQ(at(1.3F, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST), 0);
  EXPECT_EQ(at(1.3F, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST), 20);
  EXPECT_EQ(at(1.3F, CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST), 30);

  EXPECT_THAT(
      (std::vector{error_of(clCreateSampler, context(), 2, CL_ADDRESS_NONE, CL_FILTER_LINEAR),
                   error_of(clCreateSampler, context(), CL_TRUE, 0, CL_FILTER_LINEAR),
                   error_of(clCreateSampler, context(), CL_TRUE, CL_ADDRESS_NONE, 0)}),
      testing::Each(CL_INVALID_VALUE));
}

TEST_F(Images, AVolumeOfOneSliceHasABorderBehindIt) {
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, 1, 1, 1, 0, 0, 0, 0, 0, {}};
  u32 texel = 9;
  const Buffer thin(
      create(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &kRgba8, &shape, &texel));
  const Buffer out = buffer(8);
  launch(kernel(R"(
    kernel void k(global uint* out, read_only image3d_t in) {
      const int z = get_global_id(0);
      out[z] = read_imageui(in, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, (int4)(0, 0, z, 0)).x;
    })",
                "k"),
         {2}, {}, out, thin);
  EXPECT_THAT(read<u32>(out), ElementsAre(9, 0));
}

TEST_F(Images, ArgumentsMustBeOfTheRightKind) {
  const Kernel takes = kernel(
      "kernel void takes(read_only image2d_t in, write_only image2d_t out, sampler_t how) {}",
      "takes");
  const auto set = [&](cl_uint index, cl_mem memory) {
    return clSetKernelArg(takes, index, sizeof memory, &memory);
  };
  EXPECT_EQ(set(0, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(0, buffer(4)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(0, make({2, 2, 2}, 0, nullptr)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(0, make({2, 2, 1}, CL_MEM_WRITE_ONLY, nullptr)), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(1, make({2, 2, 1}, CL_MEM_READ_ONLY, nullptr)), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(2, buffer(4)), CL_INVALID_SAMPLER);
  const u32 word = 0;
  for (cl_uint index = 0; index < 3; ++index) {
    EXPECT_EQ(clSetKernelArg(takes, index, sizeof(cl_mem), nullptr),
              index == 2 ? CL_INVALID_SAMPLER : CL_INVALID_ARG_VALUE);
    EXPECT_EQ(clSetKernelArg(takes, index, sizeof word, &word), CL_INVALID_ARG_SIZE);
  }
}

}  // namespace
}  // namespace r600cl::test
