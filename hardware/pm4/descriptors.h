// How a buffer is described to the fetch unit and to a RAT. Textures are in hardware/texture/.
#pragma once

#include <array>
#include <span>

#include "hardware/pm4/registers.h"

namespace r600cl::hw::pm4 {

using ResourceWords = std::array<u32, kResourceWords>;
using SamplerWords = std::array<u32, kSamplerWords>;
using RatWords = std::array<u32, 7>;  // CB_COLORn_BASE to CB_COLORn_DIM

enum class ResourceType : u8 { InvalidTexture, InvalidBuffer, Texture, Buffer };

namespace resource {
inline constexpr Field kAddressHigh{"BASE_ADDRESS_HI", 7, 0};  // word 2 of a buffer
inline constexpr Field kStride{"STRIDE", 18, 8};
inline constexpr Field kDataFormat{"DATA_FORMAT", 25, 20};
inline constexpr Field kNumberFormat{"NUM_FORMAT_ALL", 27, 26};
inline constexpr Field kSigned{"FORMAT_COMP_ALL", 28};
inline constexpr Field kUncached{"UNCACHED", 2};  // word 3 of a buffer
inline constexpr Field kSelectX{"DST_SEL_X", 5, 3};
inline constexpr Field kSelectY{"DST_SEL_Y", 8, 6};
inline constexpr Field kSelectZ{"DST_SEL_Z", 11, 9};
inline constexpr Field kSelectW{"DST_SEL_W", 14, 12};
inline constexpr Field kType{"TYPE", 31, 30};  // word 7

inline constexpr u32 kBufferSizeWord = 4;  // what GET_BUFFER_RESINFO gives

// The words of a texture that take a relocation each.
inline constexpr u32 kTextureBaseWord = 2;
inline constexpr u32 kTextureMipWord = 3;
}  // namespace resource

constexpr ResourceType resource_type(std::span<const u32, kResourceWords> words) {
  return resource::kType.as<ResourceType>(words[7]);
}

// Takes one relocation. The format and selects count only for fetches with USE_CONST_FIELDS.
struct BufferResource {
  u64 address = 0;  // the offset into its object, until Linux relocates it
  u64 bytes = 1;    // 1 to 2^32
  u32 stride = 1;
  bool uncached = false;
  u32 data_format = 0;
  u32 number_format = 0;
  bool is_signed = false;
  std::array<u8, 4> select = {0, 1, 2, 3};

  constexpr ResourceWords words() const {
    return {static_cast<u32>(address),
            static_cast<u32>(bytes - 1),
            resource::kAddressHigh(address >> 32) | resource::kStride(stride) |
                resource::kDataFormat(data_format) | resource::kNumberFormat(number_format) |
                resource::kSigned(is_signed),
            resource::kUncached(uncached) | resource::kSelectX(select[0]) |
                resource::kSelectY(select[1]) | resource::kSelectZ(select[2]) |
                resource::kSelectW(select[3]),
            0,
            0,
            0,
            resource::kType(ResourceType::Buffer)};
  }

  static constexpr BufferResource decode(std::span<const u32, kResourceWords> words) {
    return {.address = words[0] | (resource::kAddressHigh.as<u64>(words[2]) << 32),
            .bytes = u64{words[1]} + 1,
            .stride = resource::kStride.get(words[2]),
            .uncached = resource::kUncached.as<bool>(words[3]),
            .data_format = resource::kDataFormat.get(words[2]),
            .number_format = resource::kNumberFormat.get(words[2]),
            .is_signed = resource::kSigned.as<bool>(words[2]),
            .select = {resource::kSelectX.as<u8>(words[3]), resource::kSelectY.as<u8>(words[3]),
                       resource::kSelectZ.as<u8>(words[3]), resource::kSelectW.as<u8>(words[3])}};
  }
};

// Values of the fields of CB_COLORn_INFO.
enum class RatType : u8 { Buffer, Image1d, Image1dArray, Image2d, Image2dArray, Image3d };
enum class ArrayMode : u8 { LinearGeneral, LinearAligned, Tiled1d, Tiled2d = 4 };
enum class NumberType : u8 { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Srgb, Float };
inline constexpr u32 kColorFormat32 = 0x0D;

// A linear RAT of dwords. Takes two relocations, both of the same object.
struct BufferRat {
  u64 address = 0;  // a multiple of kBlockBytes
  u64 bytes = 4;

  constexpr RatWords words() const {
    // The hardware ignores a buffer's pitch and slice; these are the least that Linux accepts.
    return {static_cast<u32>(address / kBlockBytes),
            cb_color::kPitchTileMax(7),
            0,
            0,
            cb_color::kFormat(kColorFormat32) | cb_color::kArrayMode(ArrayMode::LinearAligned) |
                cb_color::kNumberType(NumberType::Uint) | cb_color::kBlendBypass(true) |
                cb_color::kRat(true) | cb_color::kResourceType(RatType::Buffer),
            cb_color::kNonDisplayTiling(true),
            static_cast<u32>((bytes / 4) - 1)};
  }
};

// A RAT's return buffer has a dword for each lane of each wavefront of each shader engine.
inline constexpr u32 kReturnWavefrontsPerEngine = 256;
inline constexpr u32 kReturnSlotsPerWavefront = 64;
constexpr u32 return_buffer_bytes(u32 shader_engines) {
  return shader_engines * kReturnWavefrontsPerEngine * kReturnSlotsPerWavefront * 4;
}

}  // namespace r600cl::hw::pm4
