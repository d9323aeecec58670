#pragma once

#include <string_view>

#include "hardware/bit_field.h"

namespace r600cl::hw::pm4 {

// A bit field with the name that dumps show it by.
struct Field : BitField {
  constexpr Field(std::string_view field_name, u32 high_bit, u32 low_bit)
      : BitField{static_cast<u8>(high_bit), static_cast<u8>(low_bit)}, name(field_name) {}
  constexpr Field(std::string_view field_name, u32 bit) : Field(field_name, bit, bit) {}

  // The field's value as a bool, an enumerator or a number of another width.
  template <class T>
  constexpr T as(u32 word) const {
    return static_cast<T>(get(word));
  }

  std::string_view name;
};

}  // namespace r600cl::hw::pm4
