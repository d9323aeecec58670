// The types of image beyond plain 2D and 3D, reads without a sampler, and writes to every type.
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/runtime/images/model.h"

namespace r600cl::test {
namespace {

constexpr cl_image_format kWords{CL_R, CL_UNSIGNED_INT32};

struct Type {
  const char* name;
  cl_mem_object_type type;
  Extent size;         // with the layers after the image's own axes
  const char* select;  // its coordinates, from four
  const char* sizes;   // OpenCL C for `size`

  bool is_array() const {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
  size_t layer_axis() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2; }
  size_t texels() const { return size[0] * size[1] * size[2]; }
};

constexpr Type kLine{
    "image1d_t", CL_MEM_OBJECT_IMAGE1D, {13, 1, 1}, "x", "get_image_width(image), 1, 1"};
constexpr Type kOverBuffer{"image1d_buffer_t",
                           CL_MEM_OBJECT_IMAGE1D_BUFFER,
                           {700, 1, 1},
                           "x",
                           "get_image_width(image), 1, 1"};
constexpr Type kLines{"image1d_array_t",
                      CL_MEM_OBJECT_IMAGE1D_ARRAY,
                      {13, 5, 1},
                      "xy",
                      "get_image_width(image), get_image_array_size(image), 1"};
constexpr Type kPlane{
    "image2d_t", CL_MEM_OBJECT_IMAGE2D, {13, 7, 1}, "xy", "get_image_dim(image), 1"};
constexpr Type kPlanes{"image2d_array_t",
                       CL_MEM_OBJECT_IMAGE2D_ARRAY,
                       {13, 7, 3},
                       "xyzw",
                       "get_image_dim(image), get_image_array_size(image)"};
constexpr Type kVolume{
    "image3d_t", CL_MEM_OBJECT_IMAGE3D, {5, 7, 3}, "xyzw", "get_image_dim(image).xyz"};

class ImageTypes : public testing::Test {
 protected:
  static cl_image_desc describe(const Type& type) {
    const auto [width, height, depth] = type.size;
    return {type.type, width, height, depth, type.size[type.layer_axis()], 0, 0, 0, 0, {}};
  }

  // One over a buffer lies over a sub-buffer.
  Buffer make(const Type& type, const cl_image_format& format, const void* contents) const {
    cl_image_desc description = describe(type);
    Buffer part;
    if (type.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
      const cl_buffer_region region{768, type.texels() * Format(format).texel_bytes()};
      part = Buffer(create(clCreateSubBuffer, cl.buffer(region.origin + region.size), 0,
                           CL_BUFFER_CREATE_TYPE_REGION, &region));
      description.buffer = part;
    }
    Buffer image(create(clCreateImage, cl.context(), 0, &format, &description, nullptr));
    check(clEnqueueWriteImage(cl.queue(), image, CL_TRUE, Extent{}.data(), type.size.data(), 0, 0,
                              contents, 0, nullptr, nullptr));
    return image;
  }

  // A work-item for each texel, which is `at`, and the `index`th.
  Kernel for_each_texel(const Type& type, const char* access, const std::string& statement) const {
    return cl.kernel(fmt::format(R"(
        #pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
        kernel void test({} {} image, global uint4* colors) {{
          const int3 size = (int3)({});
          const int index = get_global_id(0);
          const int4 at = (int4)(index % size.x, index / size.x % size.y, index / size.x / size.y, 0);
          {};
        }})",
                                 access, type.name, type.sizes, statement),
                     "test");
  }

  // Each layer must read as an image of its own.
  void check_sampling(const Type& type, const Sampling& sampling, bool integers, bool constant) {
    const Format format({CL_RG, CL_UNORM_INT8});
    Extent layer_size = type.size;
    const size_t count = type.is_array() ? std::exchange(layer_size[type.layer_axis()], 1) : 1;
    std::vector<Image> layers;
    std::vector<u8> bytes;
    for (size_t i = 0; i < count; ++i) {
      const Image& layer = layers.emplace_back(cl, format, layer_size, i + 1);
      bytes.insert(bytes.end(), layer.bytes().begin(), layer.bytes().end());
    }

    constexpr size_t kPoints = 64;
    std::vector<float> points(4 * kPoints);
    for (size_t k = 0; k < points.size(); ++k) {
      const size_t axis = k % 4;
      if (axis == 3) continue;
      const auto size = static_cast<int>(type.size[axis]);
      const double at = std::uniform_int_distribution(-16, (size + 2) * 8)(random_) / 8.0;
      const bool scaled = sampling.normalized && axis < (type.type == kPlanes.type ? 2 : 1);
      points[k] = integers ? std::floor(at) : scaled ? (at + (1.0 / 32)) / size : at;
    }

    const Kernel kernel = cl.kernel(
        fmt::format(R"({}
        kernel void test(read_only {} image, global float4* points{}) {{
          const size_t i = get_global_id(0);
          points[i] = read_imagef(image, sampler, convert_{}4(points[i]).{});
        }})",
                    constant ? "const sampler_t sampler = " + sampling.constant() + ";" : "",
                    type.name, constant ? "" : ", sampler_t sampler", integers ? "int" : "float",
                    type.select),
        "test");
    const Sampler sampler(create(clCreateSampler, cl.context(), sampling.normalized,
                                 sampling.addressing, sampling.filter));
    if (!constant) set_argument(kernel, 2, sampler);
    const Buffer colors = cl.buffer(points);
    cl.launch(kernel, {kPoints}, {}, make(type, format.native(), bytes.data()), colors);

    const std::vector<u32> dwords = cl.read<u32>(colors);
    for (size_t k = 0; k < points.size(); k += 4) {
      const double layer =
          std::clamp<double>(std::rint(points[k + type.layer_axis()]), 0, count - 1);
      const Position at{points[k], type.type == kPlanes.type ? points[k + 1] : 0.5, 0};
      ASSERT_THAT(format.from_dwords(&dwords[k]),
                  testing::Pointwise(testing::DoubleNear(1e-4),
                                     layers[static_cast<size_t>(layer)].sample(sampling, at)))
          << type.name << ", " << sampling.constant();
    }
  }

  Session cl;

 private:
  std::mt19937 random_{1};
};

TEST_F(ImageTypes, AllAreReadWithoutASamplerAndWritten) {
  for (const Type& type : {kLine, kOverBuffer, kLines, kPlane, kPlanes, kVolume}) {
    const Kernel reader = for_each_texel(
        type, "read_only", fmt::format("colors[index] = read_imageui(image, at.{})", type.select));
    const Kernel writer = for_each_texel(
        type, "write_only", fmt::format("write_imageui(image, at.{}, colors[index])", type.select));
    for (const cl_image_format native : {cl_image_format{CL_R, CL_UNSIGNED_INT8},
                                         {CL_RG, CL_UNSIGNED_INT16},
                                         {CL_RGBA, CL_UNSIGNED_INT32}}) {
      const Format format(native);
      const Image model(cl, format, {type.texels(), 1, 1});
      const Buffer colors = cl.buffer(type.texels() * sizeof(cl_uint4));
      cl.launch(reader, {type.texels()}, {}, make(type, native, model.bytes().data()), colors);
      const std::vector<u32> dwords = cl.read<u32>(colors);
      for (size_t i = 0; i < type.texels(); ++i) {
        ASSERT_EQ(format.from_dwords(&dwords[4 * i]), model.texel({static_cast<i64>(i), 0, 0}))
            << type.name << ", " << format.name();
      }

      std::vector<u8> bytes(model.bytes().size());
      const Buffer copy = make(type, native, bytes.data());
      cl.launch(writer, {type.texels()}, {}, copy, colors);
      check(clEnqueueReadImage(cl.queue(), copy, CL_TRUE, Extent{}.data(), type.size.data(), 0, 0,
                               bytes.data(), 0, nullptr, nullptr));
      EXPECT_EQ(bytes, model.bytes()) << type.name << ", " << format.name();
    }
  }
}

TEST_F(ImageTypes, LayersAreRoundedAndClampedButNeverFiltered) {
  for (const Type& type : {kLine, kLines, kPlanes}) {
    for (const bool constant : {true, false}) {
      check_sampling(type, {false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST}, true, constant);
      check_sampling(type, {false, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR}, false, constant);
      check_sampling(type, {true, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR}, false, constant);
      check_sampling(type, {true, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST}, false, constant);
    }
  }
}

TEST_F(ImageTypes, EveryFormatIsReadFromABuffer) {
  std::map<std::string_view, Kernel> readers;
  for (const char* suffix : {"f", "i", "ui"}) {
    readers[suffix] =
        for_each_texel(kOverBuffer, "read_only",
                       fmt::format("colors[index] = as_uint4(read_image{}(image, at.x))", suffix));
  }
  const size_t texels = kOverBuffer.texels();
  const Buffer colors = cl.buffer(texels * sizeof(cl_uint4));
  const std::vector<Format> formats = supported_formats(cl, CL_MEM_READ_ONLY, kOverBuffer.type);
  EXPECT_EQ(formats.size(), 80);
  for (const Format& format : formats) {
    const Image model(cl, format, kOverBuffer.size);
    cl.launch(readers[format.suffix()], {texels}, {},
              make(kOverBuffer, format.native(), model.bytes().data()), colors);
    const std::vector<u32> dwords = cl.read<u32>(colors);
    for (size_t i = 0; i < texels; ++i) {
      Color expected = model.texel({static_cast<i64>(i), 0, 0});
      if (!format.is_integer()) {
        for (double& channel : expected) channel = static_cast<float>(channel);
      }
      ASSERT_EQ(format.from_dwords(&dwords[4 * i]), expected) << format.name();
    }
  }
}

TEST_F(ImageTypes, TheLongestImageOverABufferSharesItsBytes) {
  Type type = kOverBuffer;
  type.size[0] = query<size_t>(clGetDeviceInfo, cl.device(), CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
  ASSERT_GE(type.size[0], 65536);
  std::vector<u32> words(type.size[0]);
  std::iota(words.begin(), words.end(), 0);
  const Buffer image = make(type, kWords, words.data());
  EXPECT_TRUE(cl.read<u32>(query<cl_mem>(clGetImageInfo, image, CL_IMAGE_BUFFER)) == words);
  const Buffer color = cl.buffer(sizeof(cl_uint4));
  cl.launch(for_each_texel(type, "read_only", "*colors = read_imageui(image, size.x - 1)"), {1}, {},
            image, color);
  EXPECT_EQ(cl.read<u32>(color).front(), words.back());

  const Extent origin{5, 0, 0}, region{1, 1, 1};
  size_t pitch = 0;
  void* mapped = create(clEnqueueMapImage, cl.queue(), image, CL_TRUE, CL_MAP_READ, origin.data(),
                        region.data(), &pitch, nullptr, 0, nullptr, nullptr);
  EXPECT_EQ(*static_cast<u32*>(mapped), 5);
  check(clEnqueueUnmapMemObject(cl.queue(), image, mapped, 0, nullptr, nullptr));
}

TEST_F(ImageTypes, TheLayersOfA1dArrayLieASlicePitchApart) {
  std::vector<u32> host{1, 2, 0, 0, 3, 4, 0, 0};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 2, 8, 16, 0, 0, {}};
  const Buffer image(create(clCreateImage, cl.context(), CL_MEM_COPY_HOST_PTR, &kWords,
                            &description, host.data()));
  const auto ask = [&](cl_image_info name) { return query<size_t>(clGetImageInfo, image, name); };
  EXPECT_EQ(ask(CL_IMAGE_ROW_PITCH), 8);
  EXPECT_EQ(ask(CL_IMAGE_SLICE_PITCH), 16);
  EXPECT_EQ(ask(CL_IMAGE_ARRAY_SIZE), 2);
  EXPECT_EQ(ask(CL_IMAGE_HEIGHT), 0);
  std::vector<u32> read(5);
  check(clEnqueueReadImage(cl.queue(), image, CL_TRUE, Extent{}.data(), Extent{2, 2, 1}.data(), 0,
                           12, read.data(), 0, nullptr, nullptr));
  EXPECT_THAT(read, testing::ElementsAre(1, 2, 0, 3, 4));
}

}  // namespace
}  // namespace r600cl::test
