// How elements lie in memory. Fetch instructions, resources and RATs share these codes.
#pragma once

#include <array>
#include <string_view>

#include "support/types.h"

namespace r600cl::hw {

// X is in the lowest bits.
enum class DataFormat : u8 {
  Invalid = 0x00,
  X8 = 0x01,
  X16 = 0x05,
  X16Float = 0x06,
  X8Y8 = 0x07,
  X32 = 0x0D,
  X32Float = 0x0E,
  X16Y16 = 0x0F,
  X16Y16Float = 0x10,
  X8Y8Z8W8 = 0x1A,
  X32Y32 = 0x1D,
  X32Y32Float = 0x1E,
  X16Y16Z16W16 = 0x1F,
  X16Y16Z16W16Float = 0x20,
  X32Y32Z32W32 = 0x22,
  X32Y32Z32W32Float = 0x23,
  X8Y8Z8 = 0x2C,     // fetches garbage
  X16Y16Z16 = 0x2D,  // fetches garbage
  X32Y32Z32 = 0x2F,
  X32Y32Z32Float = 0x30,
};

// What an integer component becomes: a float in [0, 1] or [-1, 1], itself, or its value as a float.
enum class NumberFormat : u8 { Normalized, Integer, Scaled };

struct FormatInfo {
  std::string_view name;  // empty, and the sizes zero, for a code that is not listed above
  u8 components = 0;
  u8 component_bytes = 0;
  bool is_float = false;

  constexpr u32 bytes() const { return u32{components} * component_bytes; }
};

constexpr FormatInfo info(DataFormat format) {
  using enum DataFormat;
  switch (format) {
    case X8: return {"8", 1, 1};
    case X8Y8: return {"8_8", 2, 1};
    case X8Y8Z8: return {"8_8_8", 3, 1};
    case X8Y8Z8W8: return {"8_8_8_8", 4, 1};
    case X16: return {"16", 1, 2};
    case X16Y16: return {"16_16", 2, 2};
    case X16Y16Z16: return {"16_16_16", 3, 2};
    case X16Y16Z16W16: return {"16_16_16_16", 4, 2};
    case X32: return {"32", 1, 4};
    case X32Y32: return {"32_32", 2, 4};
    case X32Y32Z32: return {"32_32_32", 3, 4};
    case X32Y32Z32W32: return {"32_32_32_32", 4, 4};
    case X16Float: return {"16_FLOAT", 1, 2, true};
    case X16Y16Float: return {"16_16_FLOAT", 2, 2, true};
    case X16Y16Z16W16Float: return {"16_16_16_16_FLOAT", 4, 2, true};
    case X32Float: return {"32_FLOAT", 1, 4, true};
    case X32Y32Float: return {"32_32_FLOAT", 2, 4, true};
    case X32Y32Z32Float: return {"32_32_32_FLOAT", 3, 4, true};
    case X32Y32Z32W32Float: return {"32_32_32_32_FLOAT", 4, 4, true};
    default: return {};
  }
}

// The format of that shape, or Invalid.
constexpr DataFormat data_format(unsigned components, unsigned component_bytes,
                                 bool is_float = false) {
  for (unsigned code = 1; code <= static_cast<unsigned>(DataFormat::X32Y32Z32Float); ++code) {
    const FormatInfo format = info(static_cast<DataFormat>(code));
    if (format.components == components && format.component_bytes == component_bytes &&
        format.is_float == is_float) {
      return static_cast<DataFormat>(code);
    }
  }
  return DataFormat::Invalid;
}

// Where one channel of a fetch's result or coordinate comes from. Masked leaves it unwritten.
enum class Select : u8 { X, Y, Z, W, Zero, One, Masked = 7 };
using Swizzle = std::array<Select, 4>;
inline constexpr Swizzle kIdentitySwizzle{Select::X, Select::Y, Select::Z, Select::W};

}  // namespace r600cl::hw
