// write_image*, which packs texels in the kernel.
#include <bit>
#include <cmath>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "tests/runtime/images/model.h"

namespace r600cl::test {
namespace {

constexpr size_t kWidth = 37;
constexpr size_t kHeight = 6;

// Four dwords a texel: first what must saturate or is a tie, then seeded values.
std::vector<u32> colors_for(const Format& format) {
  constexpr float kFloats[] = {0,    -0.0F, 1,        -1,        0.5,   -0.5,  1.5,      -1.5,
                               1e30, -1e30, INFINITY, -INFINITY, 65519, 65520, 0x1.8p-24};
  constexpr i32 kIntegers[] = {0,     -1,    127,    128,   -128,  -129,      255,      256,
                               32767, 32768, -32769, 65535, 65536, INT32_MAX, INT32_MIN};
  constexpr size_t kSpecial = std::size(kFloats);
  std::mt19937 random(1);
  std::vector<u32> dwords(4 * kWidth * kHeight);
  for (size_t k = 0; k < dwords.size(); ++k) {
    const bool special = k < 4 * kSpecial;
    const float real =
        special ? kFloats[k % kSpecial] : std::uniform_real_distribution(-1.1F, 1.1F)(random);
    const i32 whole = special ? kIntegers[k % kSpecial] : static_cast<i32>(random()) >> (k % 31);
    dwords[k] = format.is_integer() ? whole : std::bit_cast<u32>(real);
  }
  return dwords;
}

class ImageWrite : public testing::Test {
 protected:
  // Skips every third texel, and has a margin of work-items all round the image.
  cl_kernel writer(const Format& format) {
    Kernel& kernel = kernels_[format.suffix()];
    if (kernel.get() != nullptr) return kernel;
    kernel = cl.kernel(fmt::format(R"(
        kernel void test(write_only image2d_t image, global const {}4* colors) {{
          const int2 at = (int2)(get_global_id(0), get_global_id(1)) - 1;
          const int2 inside = clamp(at, (int2)0, get_image_dim(image) - 1);
          const int texel = inside.y * get_image_width(image) + inside.x;
          if (texel < 16 || texel % 3 != 0 || any(at != inside)) write_image{}(image, at, colors[texel]);
        }})",
                                   format.suffix() == "f"   ? "float"
                                   : format.suffix() == "i" ? "int"
                                                            : "uint",
                                   format.suffix()),
                       "test");
    return kernel;
  }

  Session cl;

 private:
  std::map<std::string_view, Kernel> kernels_;
};

TEST_F(ImageWrite, EveryFormatRoundsSaturatesAndSparesOtherTexels) {
  const std::vector<Format> formats =
      supported_formats(cl, CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D);
  EXPECT_EQ(formats.size(), 80);
  for (const Format& format : formats) {
    const Image image(cl, format, {kWidth, kHeight, 1});
    const std::vector<u32> colors = colors_for(format);
    cl.launch(writer(format), {kWidth + 2, kHeight + 2}, {}, image.memory(), cl.buffer(colors));

    std::vector<u8> expected = image.bytes();
    for (size_t texel = 0; texel < kWidth * kHeight; ++texel) {
      if (texel < 16 || texel % 3 != 0)
        format.pack(format.from_dwords(&colors[4 * texel]),
                    &expected[texel * format.texel_bytes()]);
    }
    const std::vector<u8> actual = cl.read_image<u8>(image.memory());
    const size_t differing = std::ranges::mismatch(actual, expected).in1 - actual.begin();
    EXPECT_EQ(differing, expected.size()) << format.name();
  }
}

TEST_F(ImageWrite, NanIsZeroInNormalizedFormats) {
  for (const cl_channel_type type : {CL_UNORM_INT8, CL_SNORM_INT16}) {
    const Format format({CL_RGBA, type});
    const Image image(cl, format, {1, 1, 1});
    cl.launch(writer(format), {2, 2}, {}, image.memory(),
              cl.buffer(std::vector<float>{NAN, -NAN, NAN, -NAN}));
    EXPECT_THAT(cl.read_image<u8>(image.memory()), testing::Each(0));
  }
}

TEST_F(ImageWrite, TheNextLaunchSamplesWhatWasWritten) {
  const Kernel kernel = cl.kernel(R"(
      const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      kernel void test(read_only image2d_t from, write_only image2d_t to) {
        const int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, read_imagef(from, sampler, at - (int2)(1, 0)));
      })",
                                  "test");
  const Format format({CL_RGBA, CL_UNORM_INT8});
  const std::array<Image, 2> images{Image(cl, format, {kWidth, kHeight, 1}, 1),
                                    Image(cl, format, {kWidth, kHeight, 1}, 2)};
  constexpr size_t kSteps = 4;
  for (size_t step = 0; step < kSteps; ++step) {
    set_arguments(kernel, images[step % 2].memory(), images[1 - (step % 2)].memory());
    cl.enqueue(kernel, {kWidth, kHeight}, {});
  }

  std::vector<u8> expected(images[0].bytes().size());
  for (size_t k = 0; k < expected.size(); ++k) {
    if (k / 4 % kWidth >= kSteps) expected[k] = images[0].bytes()[k - (4 * kSteps)];
  }
  EXPECT_EQ(cl.read_image<u8>(images[0].memory()), expected);
}

}  // namespace
}  // namespace r600cl::test
