// A RAT as typed stores see it: a linear buffer or image of formatted elements.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "hardware/pm4/descriptors.h"
#include "simulator/texture/elements.h"

namespace r600cl::sim {

class TypedTarget {
 public:
  TypedTarget(const hw::pm4::RatWords& words, std::span<std::byte> memory);

  // False for a tiled RAT, or a format that is not simulated. Then every texel is out of range.
  bool is_modelled() const { return element_bytes_ != 0; }

  // Empty if out of range. A buffer ignores y and z.
  std::span<std::byte> texel(u32 x, u32 y, u32 z) const;
  void pack(std::array<u32, 4> color, std::span<std::byte> texel) const;

 private:
  std::span<std::byte> memory_;
  ElementFormat format_;
  bool swaps_red_and_blue_ = false;
  u32 element_bytes_ = 0;
  u64 width_ = 0;
  u64 height_ = 0;  // zero for a buffer
  u64 pitch_ = 0;   // this and the next: in elements
  u64 slice_ = 0;
};

}  // namespace r600cl::sim
