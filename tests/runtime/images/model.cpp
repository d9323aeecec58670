#include "tests/runtime/images/model.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include <fmt/format.h>

namespace r600cl::test {
namespace {

// The two texels along one axis, and the weight of the second.
struct Taps {
  std::array<i64, 2> index;
  double weight;
};

Taps find_taps(const Sampling& sampling, double coordinate, i64 size) {
  if (sampling.addressing == CL_ADDRESS_REPEAT) coordinate -= std::floor(coordinate);
  if (sampling.addressing == CL_ADDRESS_MIRRORED_REPEAT)
    coordinate = std::fabs(std::remainder(coordinate, 2));
  const bool linear = sampling.filter == CL_FILTER_LINEAR;
  const double u = (coordinate * (sampling.normalized ? size : 1)) - (linear ? 0.5 : 0);
  const auto first = static_cast<i64>(std::floor(u));
  Taps taps{{first, first + 1}, linear ? u - first : 0};
  for (i64& index : taps.index) {
    if (sampling.addressing == CL_ADDRESS_REPEAT) index = (index + size) % size;
    if (sampling.addressing != CL_ADDRESS_CLAMP) index = std::clamp<i64>(index, 0, size - 1);
  }
  return taps;
}

}  // namespace

std::string Sampling::constant() const {
  const char* mode = addressing == CL_ADDRESS_CLAMP             ? "CLAMP"
                     : addressing == CL_ADDRESS_CLAMP_TO_EDGE   ? "CLAMP_TO_EDGE"
                     : addressing == CL_ADDRESS_REPEAT          ? "REPEAT"
                     : addressing == CL_ADDRESS_MIRRORED_REPEAT ? "MIRRORED_REPEAT"
                                                                : "NONE";
  return fmt::format("CLK_NORMALIZED_COORDS_{} | CLK_ADDRESS_{} | CLK_FILTER_{}",
                     normalized ? "TRUE" : "FALSE", mode,
                     filter == CL_FILTER_LINEAR ? "LINEAR" : "NEAREST");
}

std::string Format::name() const {
  return fmt::format("{} of type {:#x}", channels(), format_.image_channel_data_type);
}

// In the order of memory.
std::string_view Format::channels() const {
  switch (format_.image_channel_order) {
    case CL_R: return "r";
    case CL_A: return "a";
    case CL_INTENSITY: return "i";
    case CL_LUMINANCE: return "l";
    case CL_RG: return "rg";
    case CL_RA: return "ra";
    case CL_RGBA: return "rgba";
    case CL_BGRA: return "bgra";
    case CL_ARGB: return "argb";
    default: throw std::invalid_argument("the model lacks this channel order");
  }
}

size_t Format::channel_bytes() const {
  switch (format_.image_channel_data_type) {
    case CL_UNORM_INT8:
    case CL_SNORM_INT8:
    case CL_UNSIGNED_INT8:
    case CL_SIGNED_INT8: return 1;
    case CL_UNSIGNED_INT32:
    case CL_SIGNED_INT32:
    case CL_FLOAT: return 4;
    default: return 2;
  }
}

std::string_view Format::suffix() const {
  const cl_channel_type type = format_.image_channel_data_type;
  if (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32) return "i";
  return type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32 ? "ui" : "f";
}

bool Format::is_signed() const {
  const cl_channel_type type = format_.image_channel_data_type;
  return suffix() == "i" || type == CL_SNORM_INT8 || type == CL_SNORM_INT16;
}

double Format::largest() const {
  return std::exp2((8 * channel_bytes()) - (is_signed() ? 1 : 0)) - 1;
}

double Format::decode(u32 bits) const {
  if (format_.image_channel_data_type == CL_FLOAT) return std::bit_cast<float>(bits);
  if (format_.image_channel_data_type == CL_HALF_FLOAT)
    return std::bit_cast<_Float16>(static_cast<u16>(bits));
  const double whole = bits > largest() ? bits - (2 * (largest() + 1)) : bits;
  return is_integer() ? whole : std::max(whole / largest(), -1.0);
}

u32 Format::encode(double value) const {
  const auto single = static_cast<float>(value);
  if (format_.image_channel_data_type == CL_FLOAT) return std::bit_cast<u32>(single);
  if (format_.image_channel_data_type == CL_HALF_FLOAT)
    return std::bit_cast<u16>(static_cast<_Float16>(single));
  const double whole = is_integer() ? value : std::rint(single * static_cast<float>(largest()));
  return std::isnan(value)
             ? 0
             : static_cast<i64>(std::clamp(
                   whole, is_signed() ? -largest() - (is_integer() ? 1 : 0) : 0, largest()));
}

Color Format::unpack(const u8* texel) const {
  Color color{0, 0, 0, 1};
  for (const char channel : channels()) {
    u32 bits = 0;
    std::memcpy(&bits, texel, channel_bytes());
    texel += channel_bytes();
    for (size_t k = 0; k < color.size(); ++k) {
      if (channel == "rgba"[k] || channel == 'i' || (channel == 'l' && k < 3))
        color[k] = decode(bits);
    }
  }
  return color;
}

void Format::pack(const Color& color, u8* texel) const {
  for (const char channel : channels()) {
    const bool is_grey = channel == 'i' || channel == 'l';
    const u32 bits = encode(color[is_grey ? 0 : std::string_view("rgba").find(channel)]);
    std::memcpy(texel, &bits, channel_bytes());
    texel += channel_bytes();
  }
}

Color Format::border() const {
  return {0, 0, 0, channels().find_first_of("ai") == std::string_view::npos ? 1.0 : 0.0};
}

Color Format::from_dwords(const u32* dwords) const {
  const cl_channel_type wide = !is_integer() ? CL_FLOAT
                               : is_signed() ? CL_SIGNED_INT32
                                             : CL_UNSIGNED_INT32;
  return Format({CL_RGBA, wide}).unpack(reinterpret_cast<const u8*>(dwords));
}

std::vector<Format> supported_formats(const Session& cl, cl_mem_flags flags,
                                      cl_mem_object_type type) {
  cl_uint count = 0;
  check(clGetSupportedImageFormats(cl.context(), flags, type, 0, nullptr, &count));
  std::vector<cl_image_format> formats(count);
  check(clGetSupportedImageFormats(cl.context(), flags, type, count, formats.data(), nullptr));
  return {formats.begin(), formats.end()};
}

Image::Image(const Session& cl, const Format& format, Extent size, u32 seed)
    : format_(format), size_(size), bytes_(size[0] * size[1] * size[2] * format.texel_bytes()) {
  std::mt19937 random(seed);
  for (u8& byte : bytes_) byte = random();
  if (const cl_channel_type type = format.native().image_channel_data_type;
      type == CL_FLOAT || type == CL_HALF_FLOAT) {
    const auto next = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
    for (size_t at = 0; at < bytes_.size(); at += format.texel_bytes())
      format.pack({next(), next(), next(), next()}, &bytes_[at]);
  }
  memory_ =
      size[2] == 1
          ? cl.image(format.native(), size[0], size[1], bytes_.data())
          : Buffer(create(clCreateImage3D, cl.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                          &format.native(), size[0], size[1], size[2], 0, 0, bytes_.data()));
}

Color Image::texel(std::array<i64, 3> at) const {
  size_t index = 0;
  for (const size_t axis : {2, 1, 0}) {
    if (static_cast<size_t>(at[axis]) >= size_[axis]) return format_.border();
    index = (index * size_[axis]) + at[axis];
  }
  return format_.unpack(&bytes_[index * format_.texel_bytes()]);
}

Color Image::sample(const Sampling& sampling, Position at) const {
  const size_t axes = size_[2] == 1 ? 2 : 3;
  std::array<Taps, 3> taps{};
  for (size_t axis = 0; axis < axes; ++axis)
    taps[axis] = find_taps(sampling, at[axis], size_[axis]);

  Color sum{};
  for (size_t corner = 0; corner < 8; ++corner) {
    std::array<i64, 3> index{};
    double weight = 1;
    for (size_t axis = 0; axis < 3; ++axis) {
      const size_t side = corner >> axis & 1;
      index[axis] = taps[axis].index[side];
      weight *= side == 1 ? taps[axis].weight : 1 - taps[axis].weight;
    }
    if (weight == 0) continue;
    const Color color = texel(index);
    for (size_t k = 0; k < sum.size(); ++k) sum[k] += weight * color[k];
  }
  return sum;
}

}  // namespace r600cl::test
