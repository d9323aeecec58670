#include "simulator/texture/addressing.h"

#include <algorithm>

#include "hardware/isa/floats.h"

namespace r600cl::sim {
namespace {

using hw::AddressMode;

// Positions are in fixed point.
constexpr int kFractionBits = 8;
constexpr i32 kTexel = 1 << kFractionBits;
constexpr float kFarthest = 0x1p30F;

// Toward zero. NaN becomes 0.
i32 to_int(float value) {
  return static_cast<i32>(value == value ? std::clamp(value, -kFarthest, kFarthest) : 0.0F);
}

// Unlike std::floor, this vectorises for every x86-64.
i32 floor_to_int(float value) {
  const i32 whole = to_int(value);
  return static_cast<float>(whole) > value ? whole - 1 : whole;
}

void wrap(const Axis& axis, std::span<i32> texels) {
  const auto size = static_cast<i32>(axis.size);
  const auto modulo = [](i32 value, i32 period) {
    return value >= 0 && value < period ? value : ((value % period) + period) % period;
  };
  switch (axis.mode) {
    case AddressMode::Repeat:
      for (i32& texel : texels) texel = modulo(texel, size);
      break;
    case AddressMode::Mirror:
      for (i32& texel : texels) {
        const i32 phase = modulo(texel, 2 * size);
        texel = std::min(phase, (2 * size) - 1 - phase);
      }
      break;
    case AddressMode::ClampToEdge:
      for (i32& texel : texels) texel = std::clamp(texel, 0, size - 1);
      break;
    default:
      for (i32& texel : texels) texel = texel >= 0 && texel < size ? texel : kInBorder;
  }
}

}  // namespace

void find_taps(const Axis& axis, std::span<const u32> coordinates, Taps& taps) {
  const size_t lanes = coordinates.size();
  // Whole periods go first, so that distant coordinates keep their fractions.
  const bool periodic = axis.normalized && axis.mode <= AddressMode::Mirror;
  const float period = axis.mode == AddressMode::Mirror ? 2 : 1;
  const auto scale = static_cast<float>((axis.normalized ? axis.size : 1) * kTexel);
  // The register reference has point sampling round to six fraction bits.
  const float unit = axis.linear ? 1 : 1 << (kFractionBits - 6);
  const float rounding = axis.truncate ? 0 : unit / 2;
  const i32 shift = (axis.offset - (axis.linear ? 1 : 0)) * (kTexel / 2);

  for (size_t i = 0; i < lanes; ++i) {
    float coordinate = hw::as_float(hw::flush_denormal(coordinates[i]));
    if (periodic) coordinate -= period * static_cast<float>(to_int(coordinate / period));
    const i32 position = floor_to_int((coordinate * scale) + rounding) + shift;
    taps.texel[0][i] = position >> kFractionBits;
    taps.texel[1][i] = (position >> kFractionBits) + 1;
    taps.weight[i] = static_cast<float>(position & (kTexel - 1)) / kTexel;
  }
  wrap(axis, std::span(taps.texel[0]).first(lanes));
  if (axis.linear) wrap(axis, std::span(taps.texel[1]).first(lanes));
}

void find_texels(const Axis& axis, std::span<const u32> coordinates, Batch<i32>& texels) {
  for (size_t i = 0; i < coordinates.size(); ++i) {
    const u32 texel = coordinates[i] + static_cast<u32>(axis.offset / 2);
    texels[i] = texel < axis.size ? static_cast<i32>(texel) : kInBorder;
  }
}

}  // namespace r600cl::sim
