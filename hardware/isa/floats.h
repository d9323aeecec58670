// Floats as the ALU treats them, in forms without branches so that loops over lanes vectorise.
#pragma once

#include <bit>

#include "support/types.h"

namespace r600cl::hw {

inline constexpr u32 kSignBit = 0x80000000;
inline constexpr u32 kExponentBits = 0x7F800000;

constexpr float as_float(u32 bits) { return std::bit_cast<float>(bits); }
constexpr u32 bits_of(float value) { return std::bit_cast<u32>(value); }

// A denormal becomes a zero of its sign.
constexpr u32 flush_denormal(u32 bits) {
  return (bits & kExponentBits) == 0 ? bits & kSignBit : bits;
}

// Exact, for the half in bits 15:0.
constexpr u32 half_to_float(u32 half) {
  const u32 magnitude = half & 0x7FFF;
  const u32 finite = magnitude < 0x400
                         ? bits_of(static_cast<float>(static_cast<i32>(magnitude)) * 0x1p-24F)
                         : (magnitude << 13) + ((127 - 15) << 23);
  return ((half & 0x8000) << 16) |
         (magnitude >= 0x7C00 ? (magnitude << 13) | kExponentBits : finite);
}

// To nearest even.
constexpr u32 float_to_half(u32 bits) {
  const u32 magnitude = bits & ~kSignBit;
  // The last place of a sum with 0.5 is 2^-24, that of a half's denormals.
  const u32 denormal = bits_of(as_float(magnitude) + 0.5F) - bits_of(0.5F);
  const u32 normal = (magnitude - ((127 - 15) << 23) + 0xFFF + ((magnitude >> 13) & 1)) >> 13;
  const u32 finite = magnitude < bits_of(0x1p-14F) ? denormal : normal;
  const u32 beyond = magnitude > kExponentBits ? 0x7E00 : 0x7C00;
  return ((bits >> 16) & 0x8000) | (magnitude >= bits_of(0x1p16F) ? beyond : finite);
}

}  // namespace r600cl::hw
