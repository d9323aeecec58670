// Mesa's OpenGL witnesses the texture unit and typed stores: its descriptors, samplers and
// instructions give what OpenGL's rules demand.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/simulator/witness/opengl.h"

namespace r600cl::test {
namespace {

// Not powers of two, and narrower than a row's pitch.
constexpr int kWidth = 13;
constexpr int kHeight = 7;
constexpr int kDepth = 3;

enum class Number : u8 { Unorm, Snorm, Uint, Sint, Float };

struct Format {
  const char* name;
  GLenum internal;
  u32 channels;
  u32 bits;
  Number number;

  bool is_integer() const { return number == Number::Uint || number == Number::Sint; }
  bool is_signed() const { return number == Number::Snorm || number == Number::Sint; }
  const char* prefix() const { return !is_integer() ? "" : is_signed() ? "i" : "u"; }

  GLenum layout() const {
    if (channels == 1) return is_integer() ? GL_RED_INTEGER : GL_RED;
    if (channels == 2) return is_integer() ? GL_RG_INTEGER : GL_RG;
    return is_integer() ? GL_RGBA_INTEGER : GL_RGBA;
  }
  GLenum type() const {
    if (number == Number::Float) return bits == 16 ? GL_HALF_FLOAT : GL_FLOAT;
    if (bits == 8) return is_signed() ? GL_BYTE : GL_UNSIGNED_BYTE;
    if (bits == 16) return is_signed() ? GL_SHORT : GL_UNSIGNED_SHORT;
    return is_signed() ? GL_INT : GL_UNSIGNED_INT;
  }
};

constexpr auto kFormats = std::to_array<Format>({
    {"rgba8", GL_RGBA8, 4, 8, Number::Unorm},
    {"r8", GL_R8, 1, 8, Number::Unorm},
    {"rg16", GL_RG16, 2, 16, Number::Unorm},
    {"rgba16", GL_RGBA16, 4, 16, Number::Unorm},
    {"rgba8_snorm", GL_RGBA8_SNORM, 4, 8, Number::Snorm},
    {"r16_snorm", GL_R16_SNORM, 1, 16, Number::Snorm},
    {"rg8ui", GL_RG8UI, 2, 8, Number::Uint},
    {"rgba16ui", GL_RGBA16UI, 4, 16, Number::Uint},
    {"rgba32ui", GL_RGBA32UI, 4, 32, Number::Uint},
    {"rgba8i", GL_RGBA8I, 4, 8, Number::Sint},
    {"rgba16i", GL_RGBA16I, 4, 16, Number::Sint},
    {"r32i", GL_R32I, 1, 32, Number::Sint},
    {"rgba16f", GL_RGBA16F, 4, 16, Number::Float},
    {"rg32f", GL_RG32F, 2, 32, Number::Float},
    {"rgba32f", GL_RGBA32F, 4, 32, Number::Float},
});

// Noise, bound to unit 0.
class Texture {
 public:
  explicit Texture(const Format& format, int depth = 1, GLenum flat_kind = GL_TEXTURE_2D)
      : format_(format), bytes_(kWidth * kHeight * depth * format.channels * format.bits / 8) {
    std::mt19937 noise;
    // Floats stay normal and finite, and a normalised integer avoids the one value below -1.
    for (size_t n = 0; n < bytes_.size(); ++n) {
      const bool top = (n + 1) * 8 % format.bits == 0 && !format.is_integer();
      bytes_[n] = top && format.number != Number::Unorm ? (noise() & 0xBF) | 0x10 : noise();
    }
    start_opengl();
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glCreateTextures(depth == 1 ? flat_kind : GL_TEXTURE_3D, 1, &name);
    if (depth == 1) {
      glTextureStorage2D(name, 1, format.internal, kWidth, kHeight);
      glTextureSubImage2D(name, 0, 0, 0, kWidth, kHeight, format.layout(), format.type(),
                          bytes_.data());
    } else {
      glTextureStorage3D(name, 1, format.internal, kWidth, kHeight, depth);
      glTextureSubImage3D(name, 0, 0, 0, 0, kWidth, kHeight, depth, format.layout(), format.type(),
                          bytes_.data());
    }
    filter(GL_NEAREST);
    glBindTextureUnit(0, name);
  }
  ~Texture() { glDeleteTextures(1, &name); }

  void set(std::initializer_list<GLenum> parameters, GLint value) const {
    for (const GLenum parameter : parameters) glTextureParameteri(name, parameter, value);
  }
  void filter(GLint kind) const { set({GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER}, kind); }

  const std::vector<u8>& bytes() const { return bytes_; }

  double value(u32 texel, u32 channel) const {
    if (channel >= format_.channels) return channel == 3 ? 1 : 0;
    const u32 bits = format_.bits;
    u32 raw = 0;
    std::memcpy(&raw, &bytes_.at((texel * format_.channels + channel) * bits / 8), bits / 8);
    const i32 extended = static_cast<i32>(raw << (32 - bits)) >> (32 - bits);
    switch (format_.number) {
      case Number::Unorm: return raw / (std::ldexp(1, bits) - 1);
      case Number::Snorm: return extended / (std::ldexp(1, bits - 1) - 1);
      case Number::Uint: return raw;
      case Number::Sint: return extended;
      case Number::Float: break;
    }
    if (bits == 32) return std::bit_cast<float>(raw);
    return std::ldexp(extended < 0 ? -1 : 1, static_cast<int>(raw >> 10 & 31) - 25) *
           (raw % 1024 + 1024);
  }

  GLuint name = 0;

 private:
  const Format& format_;
  std::vector<u8> bytes_;
};

// The four channels of `texel` for each item.
std::vector<double> run_lookup(const Format& format, const char* sampler,
                               const std::string& texel) {
  const auto words = run_shader(
      fmt::format("uniform {}{} image;", format.prefix(), sampler),
      fmt::format("uvec4 texel = {}({}); for (int c = 0; c < 4; ++c) result[4 * i + c] = texel[c];",
                  format.is_integer() ? "uvec4" : "floatBitsToUint", texel),
      std::vector<u32>(4 * kItems));
  return tabulate(words.size(), [&](u32 n) -> double {
    if (!format.is_integer()) return std::bit_cast<float>(words[n]);
    return format.is_signed() ? i64{static_cast<i32>(words[n])} : words[n];
  });
}

class EachFormat : public testing::TestWithParam<size_t> {
 protected:
  const Format& format = kFormats[GetParam()];
  Texture texture{format};
};

TEST_P(EachFormat, IsFetched) {
  const auto got = run_lookup(format, "sampler2D", "texelFetch(image, ivec2(i % 13, i % 7), 0)");
  for (u32 n = 0; n < got.size(); ++n) {
    const double expected = texture.value(n / 4 % kHeight * kWidth + n / 4 % kWidth, n % 4);
    ASSERT_NEAR(got[n], expected, format.is_integer() ? 0 : std::abs(expected) * 2e-7) << n;
  }
}

TEST_P(EachFormat, IsStored) {
  const Texture mirrored(format);
  glBindImageTexture(0, mirrored.name, 0, GL_FALSE, 0, GL_WRITE_ONLY, format.internal);
  glBindTextureUnit(0, texture.name);
  run_shader(fmt::format("uniform {0}sampler2D from; layout({1}) writeonly uniform {0}image2D to;",
                         format.prefix(), format.name),
             "ivec2 at = ivec2(i % 13, i / 13);"
             "if (at.y < 7) imageStore(to, ivec2(12, 6) - at, texelFetch(from, at, 0));");
  std::vector<u8> got(texture.bytes().size());
  glGetTextureImage(mirrored.name, 0, format.layout(), format.type(), got.size(), got.data());
  const u32 size = format.channels * format.bits / 8;
  EXPECT_EQ(got, tabulate(got.size(), [&](u32 n) {
              return texture.bytes()[(kWidth * kHeight - 1 - n / size) * size + n % size];
            }));
}

INSTANTIATE_TEST_SUITE_P(Texture, EachFormat, testing::Range<size_t>(0, kFormats.size()),
                         [](const auto& test) { return kFormats[test.param].name; });

TEST(Texture, GivesItsSize) {
  const Texture texture(kFormats[0], kDepth);
  const auto got = run_lookup(kFormats[0], "sampler3D", "vec4(textureSize(image, 0), 0)");
  EXPECT_EQ(std::vector(&got[0], &got[3]), (std::vector<double>{kWidth, kHeight, kDepth}));
}

TEST(Texture, SwizzlesChannels) {
  const Texture texture(kFormats[0]);
  constexpr std::array<GLint, 4> kOrder = {GL_BLUE, GL_ZERO, GL_ONE, GL_RED};
  glTextureParameteriv(texture.name, GL_TEXTURE_SWIZZLE_RGBA, kOrder.data());
  const auto got = run_lookup(kFormats[0], "sampler2D", "texelFetch(image, ivec2(i % 13, 0), 0)");
  const std::array expected = {texture.value(5, 2), 0.0, 1.0, texture.value(5, 0)};
  for (u32 c = 0; c < 4; ++c) EXPECT_NEAR(got[4 * 5 + c], expected[c], 1e-6);
}

// OpenGL 4.5, section 8.14.2. Nothing for a texel of the border.
std::optional<int> wrap(GLint mode, int index, int size) {
  const int turn = (index % (2 * size) + 2 * size) % (2 * size);
  switch (mode) {
    case GL_REPEAT: return turn % size;
    case GL_MIRRORED_REPEAT: return turn < size ? turn : 2 * size - 1 - turn;
    case GL_CLAMP_TO_EDGE: return std::clamp(index, 0, size - 1);
    default: return index >= 0 && index < size ? std::optional(index) : std::nullopt;
  }
}

struct Sampling {
  GLint filter;
  GLint mode;
  int depth;
  std::array<float, 4> border;

  double at(const Texture& texture, const std::array<double, 3>& point, u32 channel) const {
    const std::array sizes = {kWidth, kHeight, depth};
    double sum = 0;
    for (u32 corner = 0; corner < 8; ++corner) {
      double weight = 1;
      std::optional<int> texel = 0;
      for (int axis = 2; axis >= 0; --axis) {
        const bool linear = filter == GL_LINEAR && sizes[axis] > 1;
        const double place = sizes[axis] > 1 ? point[axis] * sizes[axis] - (linear ? 0.5 : 0) : 0;
        const double fraction = linear ? place - std::floor(place) : 0;
        const u32 upper = corner >> axis & 1;
        weight *= upper != 0 ? fraction : 1 - fraction;
        const auto index = wrap(mode, static_cast<int>(std::floor(place) + upper), sizes[axis]);
        texel = texel && index ? std::optional(*texel * sizes[axis] + *index) : std::nullopt;
      }
      sum += weight * (texel ? texture.value(*texel, channel) : border[channel]);
    }
    return sum;
  }
};

void expect_samples(const Sampling& sampling) {
  SCOPED_TRACE(fmt::format("filter {:#x}, mode {:#x}", sampling.filter, sampling.mode));
  const Texture texture(kFormats[0], sampling.depth);
  texture.filter(sampling.filter);
  texture.set({GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}, sampling.mode);
  glTextureParameterfv(texture.name, GL_TEXTURE_BORDER_COLOR, sampling.border.data());

  // From -1/2 to 3/2, in steps that never meet a texel's edge.
  const bool flat = sampling.depth == 1;
  const auto got = run_lookup(
      kFormats[0], flat ? "sampler2D" : "sampler3D",
      fmt::format("textureLod(image, (vec3(uvec3(i * 5, a, b) % 64) / 32 - 31. / 64).{}, 0)",
                  flat ? "xy" : "xyz"));
  const auto coordinate = [](u32 value) { return value % 64 / 32.0 - 31.0 / 64; };
  for (u32 n = 0; n < got.size(); ++n) {
    const u32 i = n / 4;
    // Weights have eight bits of fraction, which hold these exactly.
    ASSERT_NEAR(
        got[n],
        sampling.at(texture, {coordinate(i * 5), coordinate(kA[i]), coordinate(kB[i])}, n % 4),
        1e-5)
        << n;
  }
}

TEST(Sampler, FiltersAndWrapsInTwoAndThreeDimensions) {
  for (const int depth : {1, kDepth}) {
    for (const GLint filter : {GL_NEAREST, GL_LINEAR}) {
      for (const GLint mode :
           {GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER}) {
        expect_samples({filter, mode, depth, {}});
      }
    }
  }
}

TEST(Sampler, TakesABorderColourFromRegisters) {
  expect_samples({GL_LINEAR, GL_CLAMP_TO_BORDER, 1, {0.2F, 0.4F, 0.6F, 1}});
}

TEST(Sampler, TakesUnnormalisedCoordinates) {
  const Texture texture(kFormats[0], 1, GL_TEXTURE_RECTANGLE);
  texture.filter(GL_LINEAR);
  const auto got = run_lookup(kFormats[0], "sampler2DRect", "texture(image, vec2(i, a % 32) / 4)");
  const Sampling sampling{GL_LINEAR, GL_CLAMP_TO_EDGE, 1, {}};
  for (u32 n = 0; n < got.size(); ++n) {
    const u32 i = n / 4;
    ASSERT_NEAR(got[n], sampling.at(texture, {i / 4.0 / kWidth, kA[i] % 32 / 4.0 / kHeight}, n % 4),
                1e-5);
  }
}

}  // namespace
}  // namespace r600cl::test
