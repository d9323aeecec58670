// How an image and a sampler are described to the texture unit. encode() and decode<T>() come from
// fields.h.
#pragma once

#include <array>

#include "hardware/family.h"
#include "hardware/isa/fields.h"
#include "hardware/isa/formats.h"
#include "hardware/pm4/descriptors.h"

namespace r600cl::hw {

enum class TextureDimension : u8 { One, Two, Three };

// Takes two relocations, for base_block and mip_block.
struct TextureResource {
  static constexpr size_t kWords = pm4::kResourceWords;
  static constexpr u32 kPitchUnit = 8;

  TextureDimension dimension = TextureDimension::Two;
  u32 width = 1;
  u32 height = 1;
  u32 depth = 1;
  u32 pitch_units = 8;  // the texels from row to row, divided by kPitchUnit
  u32 base_block = 0;   // the address, divided by pm4::kBlockBytes
  u32 mip_block = 0;
  pm4::ArrayMode array_mode = pm4::ArrayMode::LinearAligned;
  bool non_display_order = false;  // Cayman's NON_DISP_TILING_ORDER; reserved on Evergreen
  DataFormat format = DataFormat::Invalid;
  NumberFormat number = NumberFormat::Normalized;
  std::array<bool, 4> is_signed{};
  Swizzle select = kIdentitySwizzle;
  bool degamma = false;
  u8 endian_swap = 0;
  u8 base_level = 0;
  u8 last_level = 0;
  pm4::ResourceType type = pm4::ResourceType::Texture;

  constexpr u64 address() const { return u64{base_block} * pm4::kBlockBytes; }
  constexpr u32 row_bytes() const { return pitch_units * kPitchUnit * info(format).bytes(); }
  // Cayman has no display order for texels of 16 bytes.
  constexpr bool needs_non_display_order(const Chip& chip) const {
    return chip.is_cayman() && info(format).bytes() == 16;
  }
  // Of the first level, in a linear array mode.
  constexpr u64 bytes() const { return u64{row_bytes()} * height * depth; }

  static constexpr void fields(auto& self, auto&& field) {
    field(self.dimension, Bits{0, 2, 0});
    field(self.non_display_order, bit(0, 4));
    field(self.pitch_units, Bits{0, 17, 6, 1});
    field(self.width, Bits{0, 31, 18, 1});
    field(self.height, Bits{1, 13, 0, 1});
    field(self.depth, Bits{1, 26, 14, 1});
    field(self.array_mode, Bits{1, 31, 28});
    field(self.base_block, Bits{pm4::resource::kTextureBaseWord, 31, 0});
    field(self.mip_block, Bits{pm4::resource::kTextureMipWord, 31, 0});
    for (unsigned i = 0; i < 4; ++i) field(self.is_signed[i], bit(4, 2 * i));
    field(self.number, Bits{4, 9, 8});
    field(self.degamma, bit(4, 11));
    field(self.endian_swap, Bits{4, 13, 12});
    for (unsigned i = 0; i < 4; ++i) field(self.select[i], Bits{4, 18 + (3 * i), 16 + (3 * i)});
    field(self.base_level, Bits{4, 31, 28});
    field(self.last_level, Bits{5, 3, 0});
    field(self.format, Bits{7, 5, 0});
    field(self.type, Bits{7, pm4::resource::kType.high, pm4::resource::kType.low});
  }
};

enum class AddressMode : u8 { Repeat = 0, Mirror = 1, ClampToEdge = 2, ClampToBorder = 6 };
enum class Filter : u8 { Point, Linear };
enum class DepthFilter : u8 { AsInPlane, Point, Linear };
enum class Border : u8 { TransparentBlack, OpaqueBlack, OpaqueWhite, FromRegisters };

// Whether coordinates are normalised is said by the instruction.
struct Sampler {
  static constexpr size_t kWords = pm4::kSamplerWords;

  std::array<AddressMode, 3> address{};
  Filter magnify = Filter::Point;
  Filter minify = Filter::Point;
  DepthFilter depth_filter = DepthFilter::AsInPlane;
  Border border = Border::TransparentBlack;
  bool truncate = false;  // coordinates to their 8 fraction bits, instead of rounding them
  bool valid = true;      // TYPE

  static constexpr void fields(auto& self, auto&& field) {
    for (unsigned i = 0; i < 3; ++i) field(self.address[i], Bits{0, 2 + (3 * i), 3 * i});
    field(self.magnify, Bits{0, 10, 9});
    field(self.minify, Bits{0, 12, 11});
    field(self.depth_filter, Bits{0, 14, 13});
    field(self.border, Bits{0, 21, 20});
    field(self.truncate, bit(2, 28));
    field(self.valid, bit(2, 31));
  }
};

}  // namespace r600cl::hw
