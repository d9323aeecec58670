// From coordinates to texel numbers, along one axis.
#pragma once

#include <array>
#include <span>

#include "hardware/texture/descriptors.h"

namespace r600cl::sim {

// The lanes of one fetch.
inline constexpr size_t kBatchLanes = 64;
template <class T>
using Batch = std::array<T, kBatchLanes>;

inline constexpr i32 kInBorder = -1;

struct Axis {
  u32 size = 1;
  hw::AddressMode mode = hw::AddressMode::ClampToEdge;
  bool normalized = false;
  bool linear = false;
  bool truncate = false;
  i32 offset = 0;  // in half texels
};

// Each texel number is below the axis's size, or is kInBorder.
struct Taps {
  std::array<Batch<i32>, 2> texel;  // the second only if the axis is linear
  Batch<float> weight;              // of the second
};

// For samples, of floats, and for loads, of integers. Both take any bits.
void find_taps(const Axis& axis, std::span<const u32> coordinates, Taps& taps);
void find_texels(const Axis& axis, std::span<const u32> coordinates, Batch<i32>& texels);

}  // namespace r600cl::sim
