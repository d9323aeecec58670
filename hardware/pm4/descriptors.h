// How a buffer is described to the fetch unit and to a RAT. Textures are in hardware/texture/.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "hardware/pm4/registers.h"

namespace r600cl::hw::pm4 {

using ResourceWords = std::array<std::uint32_t, kResourceWords>;
using SamplerWords = std::array<std::uint32_t, kSamplerWords>;
using RatWords = std::array<std::uint32_t, 7>;  // CB_COLORn_BASE to CB_COLORn_DIM

enum class ResourceType : std::uint8_t { InvalidTexture, InvalidBuffer, Texture, Buffer };

namespace resource {
inline constexpr Field kAddressHigh{"BASE_ADDRESS_HI", 0, 8};  // word 2 of a buffer
inline constexpr Field kStride{"STRIDE", 8, 11};
inline constexpr Field kDataFormat{"DATA_FORMAT", 20, 6};
inline constexpr Field kNumberFormat{"NUM_FORMAT_ALL", 26, 2};
inline constexpr Field kSigned{"FORMAT_COMP_ALL", 28};
inline constexpr Field kUncached{"UNCACHED", 2};  // word 3 of a buffer
inline constexpr Field kSelectX{"DST_SEL_X", 3, 3};
inline constexpr Field kSelectY{"DST_SEL_Y", 6, 3};
inline constexpr Field kSelectZ{"DST_SEL_Z", 9, 3};
inline constexpr Field kSelectW{"DST_SEL_W", 12, 3};
inline constexpr Field kType{"TYPE", 30, 2};  // word 7

// The words of a texture that take a relocation each.
inline constexpr std::uint32_t kTextureBaseWord = 2;
inline constexpr std::uint32_t kTextureMipWord = 3;
}  // namespace resource

constexpr ResourceType resource_type(std::span<const std::uint32_t, kResourceWords> words) {
  return resource::kType.of<ResourceType>(words[7]);
}

// Takes one relocation. The format and selects count only for fetches with USE_CONST_FIELDS.
struct BufferResource {
  std::uint64_t address = 0;  // the offset into its object, until the kernel relocates it
  std::uint64_t bytes = 1;    // 1 to 2^32
  std::uint32_t stride = 1;
  bool uncached = false;
  std::uint32_t data_format = 0;
  std::uint32_t number_format = 0;
  bool is_signed = false;
  std::array<std::uint8_t, 4> select = {0, 1, 2, 3};

  [[nodiscard]] constexpr ResourceWords words() const {
    return {static_cast<std::uint32_t>(address),
            static_cast<std::uint32_t>(bytes - 1),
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

  static constexpr BufferResource decode(std::span<const std::uint32_t, kResourceWords> words) {
    return {.address = words[0] | (resource::kAddressHigh.of<std::uint64_t>(words[2]) << 32),
            .bytes = std::uint64_t{words[1]} + 1,
            .stride = resource::kStride.of(words[2]),
            .uncached = resource::kUncached.of<bool>(words[3]),
            .data_format = resource::kDataFormat.of(words[2]),
            .number_format = resource::kNumberFormat.of(words[2]),
            .is_signed = resource::kSigned.of<bool>(words[2]),
            .select = {resource::kSelectX.of<std::uint8_t>(words[3]),
                       resource::kSelectY.of<std::uint8_t>(words[3]),
                       resource::kSelectZ.of<std::uint8_t>(words[3]),
                       resource::kSelectW.of<std::uint8_t>(words[3])}};
  }
};

// Values of the fields of CB_COLORn_INFO.
enum class RatType : std::uint8_t { Buffer, Image1d, Image1dArray, Image2d, Image2dArray, Image3d };
enum class ArrayMode : std::uint8_t { LinearGeneral, LinearAligned, Tiled1d, Tiled2d = 4 };
enum class NumberType : std::uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Srgb, Float };
inline constexpr std::uint32_t kColorFormat32 = 0x0D;

// A linear RAT of dwords. Takes two relocations, both of the same object.
struct BufferRat {
  std::uint64_t address = 0;  // a multiple of kBlockBytes
  std::uint64_t bytes = 4;

  [[nodiscard]] constexpr RatWords words() const {
    // The hardware ignores a buffer's pitch and slice; these are the least that the kernel accepts.
    return {static_cast<std::uint32_t>(address / kBlockBytes),
            cb_color::kPitchTileMax(7),
            0,
            0,
            cb_color::kFormat(kColorFormat32) | cb_color::kArrayMode(ArrayMode::LinearAligned) |
                cb_color::kNumberType(NumberType::Uint) | cb_color::kBlendBypass(true) |
                cb_color::kRat(true) | cb_color::kResourceType(RatType::Buffer),
            cb_color::kNonDisplayTiling(true),
            static_cast<std::uint32_t>((bytes / 4) - 1)};
  }
};

// The size of a RAT's return buffer: a dword for each of 64 lanes of 256 wavefronts an engine.
constexpr std::uint32_t return_buffer_bytes(std::uint32_t shader_engines) {
  return shader_engines * 256 * 64 * 4;
}

}  // namespace r600cl::hw::pm4
