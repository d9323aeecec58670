#include "hardware/texture/image.h"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <vector>

#include <CL/cl.h>

namespace r600cl::hw {
namespace {

struct ChannelType {
  u32 code;
  u8 bytes;
  NumberFormat number;
  bool is_signed = false;
  bool is_float = false;

  bool is_normalized() const { return number == NumberFormat::Normalized && !is_float; }
};

constexpr auto kChannelTypes = std::to_array<ChannelType>({
    {CL_UNORM_INT8, 1, NumberFormat::Normalized},
    {CL_UNORM_INT16, 2, NumberFormat::Normalized},
    {CL_SNORM_INT8, 1, NumberFormat::Normalized, true},
    {CL_SNORM_INT16, 2, NumberFormat::Normalized, true},
    {CL_UNSIGNED_INT8, 1, NumberFormat::Integer},
    {CL_UNSIGNED_INT16, 2, NumberFormat::Integer},
    {CL_UNSIGNED_INT32, 4, NumberFormat::Integer},
    {CL_SIGNED_INT8, 1, NumberFormat::Integer, true},
    {CL_SIGNED_INT16, 2, NumberFormat::Integer, true},
    {CL_SIGNED_INT32, 4, NumberFormat::Integer, true},
    {CL_HALF_FLOAT, 2, NumberFormat::Normalized, false, true},
    {CL_FLOAT, 4, NumberFormat::Normalized, false, true},
});

// The types with which OpenCL allows an order.
enum class Allows : u8 { All, Bytes, NoIntegers };

struct ChannelOrder {
  u32 code;
  u8 channels;
  Swizzle select;  // of red, green, blue and alpha
  Allows allows = Allows::All;

  bool goes_with(const ChannelType& type) const {
    return (allows != Allows::Bytes || type.bytes == 1) &&
           (allows != Allows::NoIntegers || type.number != NumberFormat::Integer);
  }
};

constexpr auto kChannelOrders = [] {
  using enum Select;
  return std::to_array<ChannelOrder>({
      {CL_RGBA, 4, {X, Y, Z, W}},
      {CL_BGRA, 4, {Z, Y, X, W}, Allows::Bytes},
      {CL_ARGB, 4, {Y, Z, W, X}, Allows::Bytes},
      {CL_RG, 2, {X, Y, Zero, One}},
      {CL_RA, 2, {X, Zero, Zero, Y}},
      {CL_R, 1, {X, Zero, Zero, One}},
      {CL_A, 1, {Zero, Zero, Zero, X}},
      {CL_INTENSITY, 1, {X, X, X, X}, Allows::NoIntegers},
      {CL_LUMINANCE, 1, {X, X, X, One}, Allows::NoIntegers},
  });
}();

struct Described {
  const ChannelOrder& order;
  const ChannelType& type;
};

std::optional<Described> describe(ImageFormat format) {
  const auto* order = std::ranges::find(kChannelOrders, format.channel_order, &ChannelOrder::code);
  const auto* type = std::ranges::find(kChannelTypes, format.channel_data_type, &ChannelType::code);
  if (order == kChannelOrders.end() || type == kChannelTypes.end() || !order->goes_with(*type)) {
    return std::nullopt;
  }
  return Described{*order, *type};
}

Described describe_offered(ImageFormat format) {
  const auto described = describe(format);
  if (!described) throw std::invalid_argument("the texture unit does not have this image format");
  return *described;
}

TexelPacking::RareType rare_type(const ChannelType& type) {
  using enum TexelPacking::RareType;
  if (type.is_float) return type.bytes == 2 ? Half : None;
  return type.is_signed && type.is_normalized() ? SignedNormalized : None;
}

}  // namespace

std::span<const ImageFormat> image_formats() {
  // Never destroyed: the application may ask from its own exit handlers.
  static const auto* const kFormats = [] {
    std::vector<ImageFormat> all;
    for (const ChannelOrder& order : kChannelOrders) {
      for (const ChannelType& type : kChannelTypes) {
        if (order.goes_with(type)) all.push_back({order.code, type.code});
      }
    }
    return new std::vector(std::move(all));
  }();
  return *kFormats;
}

u32 texel_bytes(ImageFormat format) {
  const auto described = describe(format);
  return described ? described->order.channels * described->type.bytes : 0;
}

u32 image_row_pitch(u32 width, u32 bytes_per_texel) {
  constexpr u32 kLeastTexels = 64;
  return round_up(width * bytes_per_texel,
                  std::max<u32>(kLeastTexels * bytes_per_texel, pm4::kBlockBytes));
}

TextureResource image_resource(ImageFormat format, u32 width, u32 height, u32 depth, u64 address) {
  const auto [order, type] = describe_offered(format);
  const u32 bytes = texel_bytes(format);
  const auto block = static_cast<u32>(address / pm4::kBlockBytes);
  return {.dimension = depth > 1 ? TextureDimension::Three : TextureDimension::Two,
          .width = width,
          .height = height,
          .depth = depth,
          .pitch_units = image_row_pitch(width, bytes) / bytes / TextureResource::kPitchUnit,
          .base_block = block,
          .mip_block = block,
          .format = data_format(order.channels, type.bytes, type.is_float),
          .number = type.number,
          .is_signed = {type.is_signed, type.is_signed, type.is_signed, type.is_signed},
          .select = order.select};
}

TexelPacking texel_packing(ImageFormat format) {
  const auto [order, type] = describe_offered(format);
  const u32 bits = 8 * type.bytes;
  const u32 ones = ~0U >> (32 - bits);
  const u32 most = type.is_signed ? ones / 2 : ones;
  TexelPacking packing{.rare_type = rare_type(type),
                       .scale = type.is_normalized() ? static_cast<float>(most) : 0,
                       .least = type.is_signed ? ~most : 0,
                       .most = most};

  // Each stored channel holds the first of red, green, blue and alpha that is read from it.
  std::array<u32, 4> field{};

  for (u32 channel = 0; channel < order.channels; ++channel) {
    const size_t color =
        std::ranges::find(order.select, static_cast<Select>(channel)) - order.select.begin();
    const u32 shift = channel * bits % 32;
    packing.rotation[color] = -shift % 32;
    field[color] = ones << shift;
  }
  const auto [red, green, blue, alpha] = field;
  packing.red_in_first_pair = red;
  packing.blue_in_second_pair = blue;
  packing.first_pair_in_first_dword = red | green;
  packing.green_in_second_dword = bits == 32 ? green : 0;
  return packing;
}

Sampler image_sampler(AddressMode mode, Filter filter) {
  return {.address = {mode, mode, mode},
          .magnify = filter,
          .minify = filter,
          .truncate = filter == Filter::Point};
}

}  // namespace r600cl::hw
