// read_image* and the queries, from source to the simulated texture unit.
#include <cfloat>
#include <cmath>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "tests/runtime/images/model.h"

namespace r600cl::test {
namespace {

constexpr Extent kPlane{13, 7, 1};
constexpr Extent kVolume{5, 7, 3};
constexpr size_t kPoints = 64;

struct Reading {
  Sampling sampling;
  bool integer_coordinates;
};

// All that OpenCL defines for such a format.
std::vector<Reading> readings(bool integer_format) {
  std::vector<Reading> all;
  for (const cl_addressing_mode mode : {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                        CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
    const bool repeats = mode == CL_ADDRESS_REPEAT || mode == CL_ADDRESS_MIRRORED_REPEAT;
    if (!repeats) all.push_back({{false, mode, CL_FILTER_NEAREST}, true});
    for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
      if (filter == CL_FILTER_LINEAR && integer_format) continue;
      all.push_back({{true, mode, filter}, false});
      if (!repeats) all.push_back({{false, mode, filter}, false});
    }
  }
  return all;
}

class ImageRead : public testing::Test {
 protected:
  cl_kernel reader(const Format& format, Extent size, const Reading& reading, bool constant) {
    const bool flat = size[2] == 1;
    const std::string source = fmt::format(
        R"({}
        kernel void test(read_only image{}d_t image, global const float4* points, global uint4* out{}) {{
          const size_t i = get_global_id(0);
          out[i] = as_uint4(read_image{}(image, sampler, convert_{}4(points[i]){}));
        }})",
        constant ? "const sampler_t sampler = " + reading.sampling.constant() + ";" : "",
        flat ? 2 : 3, constant ? "" : ", sampler_t sampler", format.suffix(),
        reading.integer_coordinates ? "int" : "float", flat ? ".xy" : "");
    Kernel& kernel = kernels_[source];
    if (kernel.get() == nullptr) kernel = cl.kernel(source, "test", options);
    return kernel;
  }

  // Inside the image and around it, on a grid that the hardware's 8 fraction bits can hold. Scaled
  // coordinates are rounded, so they keep clear of the edges between texels.
  std::vector<float> points(Extent size, const Reading& reading) {
    const Sampling& sampling = reading.sampling;
    std::vector<float> all(4 * kPoints);
    for (size_t k = 0; k < all.size(); ++k) {
      if (k % 4 == 3) continue;
      const auto texels = static_cast<int>(size[k % 4]);
      const int reach = k / 4 % 4 == 0 ? 3 * texels : 1;
      double at = std::uniform_int_distribution(-reach * 16, (texels + reach) * 16)(random_) / 16.0;
      if (sampling.addressing == CL_ADDRESS_NONE) at = std::max(0.5, std::min(at, texels - 0.5));
      if (sampling.normalized) at = (at + (1.0 / 32)) / texels;
      if (sampling.normalized && sampling.addressing == CL_ADDRESS_NONE)
        at = std::min(at, (texels - 0.5) / texels);
      all[k] = reading.integer_coordinates ? std::floor(at) : at;
    }
    return all;
  }

  void check_reads(const Format& format, Extent size, bool constant) {
    const Image image(cl, format, size);
    const Buffer out = cl.buffer(kPoints * sizeof(cl_uint4));
    for (const Reading& reading : readings(format.is_integer())) {
      const Sampling& sampling = reading.sampling;
      const cl_kernel kernel = reader(format, size, reading, constant);
      const Sampler sampler(create(clCreateSampler, cl.context(), sampling.normalized,
                                   sampling.addressing, sampling.filter));
      if (!constant) set_argument(kernel, 3, sampler);
      const std::vector<float> at = points(size, reading);
      cl.launch(kernel, {kPoints}, {}, image.memory(), cl.buffer(at), out);

      const std::vector<u32> dwords = cl.read<u32>(out);
      const double tolerance = sampling.filter == CL_FILTER_LINEAR ? 1e-4
                               : format.is_integer()               ? 0
                                                                   : 1e-7;
      for (size_t k = 0; k < at.size(); k += 4) {
        const Position position{at[k], at[k + 1], at[k + 2]};
        const Color actual = format.from_dwords(&dwords[k]),
                    expected = image.sample(sampling, position);
        if (std::ranges::equal(actual, expected,
                               [&](double a, double b) { return std::fabs(a - b) <= tolerance; }))
          continue;
        FAIL() << fmt::format("{}, {}, {} at {}: {} for {}", format.name(), sampling.constant(),
                              reading.integer_coordinates ? "integers" : "floats", position, actual,
                              expected);
      }
    }
  }

  void check_every_format(cl_mem_object_type type, Extent size, bool constant) {
    const std::vector<Format> formats = supported_formats(cl, CL_MEM_READ_ONLY, type);
    EXPECT_EQ(formats.size(), 80);
    for (const Format& format : formats) check_reads(format, size, constant);
  }

  Session cl;
  std::string options;

 private:
  std::map<std::string, Kernel> kernels_;
  std::mt19937 random_{1};
};

using LongImageRead = ImageRead;

TEST_F(ImageRead, Every2dFormatWithEverySamplerArgument) {
  check_every_format(CL_MEM_OBJECT_IMAGE2D, kPlane, false);
}

TEST_F(ImageRead, Every3dFormatWithEverySamplerArgument) {
  check_every_format(CL_MEM_OBJECT_IMAGE3D, kVolume, false);
}

TEST_F(ImageRead, EveryConstantSampler) {
  check_reads(Format({CL_RGBA, CL_UNORM_INT8}), kPlane, true);
  check_reads(Format({CL_R, CL_FLOAT}), kPlane, true);
  check_reads(Format({CL_RG, CL_SIGNED_INT16}), kVolume, true);
}

TEST_F(ImageRead, WithoutOptimisation) {
  options = "-cl-opt-disable";
  check_reads(Format({CL_R, CL_FLOAT}), kPlane, true);
  check_reads(Format({CL_R, CL_FLOAT}), kVolume, false);
}

TEST_F(LongImageRead, EveryFormatWithEveryConstantSampler) {
  check_every_format(CL_MEM_OBJECT_IMAGE2D, kPlane, true);
  check_every_format(CL_MEM_OBJECT_IMAGE3D, kVolume, true);
}

TEST_F(ImageRead, ImagesOfOneTexelAndOfTheGreatestLengths) {
  const auto most = [&](cl_device_info name) {
    return query<size_t>(clGetDeviceInfo, cl.device(), name);
  };
  for (const Extent& size : {Extent{1, 1, 1}, Extent{most(CL_DEVICE_IMAGE2D_MAX_WIDTH), 2, 1},
                             Extent{2, most(CL_DEVICE_IMAGE2D_MAX_HEIGHT), 1},
                             Extent{most(CL_DEVICE_IMAGE3D_MAX_WIDTH), 2, 2},
                             Extent{2, 2, most(CL_DEVICE_IMAGE3D_MAX_DEPTH)}}) {
    SCOPED_TRACE(fmt::to_string(size));
    check_reads(Format({CL_R, CL_UNSIGNED_INT16}), size, false);
  }
}

TEST_F(ImageRead, SeveralImagesAndSamplersThroughFunctionsAndLoops) {
  const Kernel kernel = cl.kernel(R"(
      constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
      __attribute__((noinline)) float4 row(read_only image2d_t image, sampler_t sampler, int count) {
        float4 sum = 0;
        for (int x = 0; x < count; ++x) sum += read_imagef(image, sampler, (float2)(x, 1));
        return sum;
      }
      kernel void test(global float4* out, read_only image2d_t a, sampler_t given, read_only image2d_t b) {
        const int i = get_global_id(0);
        if (i % 2 == 0) out[i] = row(a, edge, i) + row(b, given, 1);
        else out[i] = row(b, edge, i) + row(a, given, 1);
      })",
                                  "test");
  const Format format({CL_RGBA, CL_FLOAT});
  const std::array<Image, 2> images{Image(cl, format, kPlane, 1),
                                    Image(cl, Format({CL_BGRA, CL_UNORM_INT8}), {4, 4, 1}, 2)};
  const Sampling given{false, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR},
      edge{false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR};
  const Buffer out = cl.buffer(16 * sizeof(cl_float4));
  cl.launch(
      kernel, {16}, {}, out, images[0].memory(),
      Sampler(create(clCreateSampler, cl.context(), CL_FALSE, given.addressing, given.filter)),
      images[1].memory());

  std::vector<float> expected;
  for (int k = 0; k < 64; ++k) {
    const int i = k / 4;
    double sum = images[1 - (i % 2)].sample(given, {0, 1, 0})[k % 4];
    for (int x = 0; x < i; ++x) sum += images[i % 2].sample(edge, {1.0 * x, 1, 0})[k % 4];
    expected.push_back(sum);
  }
  EXPECT_THAT(cl.read<float>(out), testing::Pointwise(testing::FloatNear(1e-5), expected));
}

// The weights are 3/4 and 1/4 both ways. Red's first row alone would be a denormal.
TEST_F(ImageRead, SmallTexelsKeepTheirShares) {
  const Kernel kernel = cl.kernel(R"(
      kernel void test(global float4* out, read_only image2d_t image) {
        *out = read_imagef(image, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR, (float2)(0.75f));
      })",
                                  "test");
  std::vector<float> texels;
  for (const float red : {1, 0, 4, 4}) {
    texels.insert(texels.end(), {red * FLT_MIN, -3 * FLT_MIN, 0.1F, FLT_MAX});
  }
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const Buffer image(create(clCreateImage2D, cl.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                            &format, 2, 2, 0, texels.data()));
  const Buffer out = cl.buffer(sizeof(cl_float4));
  cl.launch(kernel, {1}, {}, out, image);
  EXPECT_THAT(cl.read<float>(out),
              testing::ElementsAre(1.5625F * FLT_MIN, -3 * FLT_MIN, 0.1F, FLT_MAX));
}

TEST_F(ImageRead, QueriesDescribeEachArgument) {
  const Kernel kernel = cl.kernel(R"(
      #define COMMON(image) get_image_width(image), get_image_height(image), \
                            get_image_channel_order(image), get_image_channel_data_type(image)
      kernel void test(global int* out, read_only image2d_t a, write_only image2d_t b, read_only image3d_t c) {
        vstore16((int16)(COMMON(a), get_image_dim(a), COMMON(b), get_image_dim(b), COMMON(c)), 0, out);
        vstore4(get_image_dim(c), 4, out);
        out[20] = get_image_depth(c);
      })",
                                  "test");
  const Image a(cl, Format({CL_RA, CL_HALF_FLOAT}), kPlane),
      b(cl, Format({CL_ARGB, CL_SIGNED_INT8}), {300, 2, 1}),
      c(cl, Format({CL_LUMINANCE, CL_SNORM_INT16}), kVolume);
  const Buffer out = cl.buffer(21 * sizeof(cl_int));
  cl.launch(kernel, {1}, {}, out, a.memory(), b.memory(), c.memory());
  EXPECT_THAT(
      cl.read<cl_int>(out),
      testing::ElementsAre(13, 7, CL_RA, CL_HALF_FLOAT, 13, 7, 300, 2, CL_ARGB, CL_SIGNED_INT8, 300,
                           2, 5, 7, CL_LUMINANCE, CL_SNORM_INT16, 5, 7, 3, 0, 3));
}

}  // namespace
}  // namespace r600cl::test
