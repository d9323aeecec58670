#pragma once

#include "support/types.h"

namespace r600cl::hw {

// Bits high:low of a dword, written as AMD's manuals write them.
struct BitField {
  u8 high;
  u8 low = high;

  constexpr u32 max() const { return ~u32{0} >> (31 - (high - low)); }
  constexpr u32 mask() const { return max() << low; }
  constexpr u32 get(u32 word) const { return (word >> low) & max(); }

  // The value in its place, to be or-ed with the word's other fields.
  template <class T>
  constexpr u32 operator()(T value) const {
    return (static_cast<u32>(value) & max()) << low;
  }
};

}  // namespace r600cl::hw
