// Between elements in memory and values in registers, for textures and formatted buffers.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <span>

#include "hardware/isa/formats.h"

namespace r600cl::sim {

struct ElementFormat {
  hw::DataFormat data = hw::DataFormat::Invalid;
  hw::NumberFormat number = hw::NumberFormat::Integer;
  bool is_signed = false;

  constexpr bool gives_integers() const {
    return number == hw::NumberFormat::Integer && !info(data).is_float;
  }
  // What Select::One gives.
  constexpr u32 one() const { return gives_integers() ? 1 : std::bit_cast<u32>(1.0F); }
};

// values[i] becomes that component of the element at elements[i]. A component that the format lacks
// is 0, or 1 for w.
void read_component(ElementFormat format, unsigned component,
                    std::span<const std::byte* const> elements, u32* values);

std::array<u32, 4> read_element(ElementFormat format, const std::byte* element);

// As a typed store does: out-of-range values saturate, and floats round to nearest even.
void write_element(ElementFormat format, const std::array<u32, 4>& values, std::byte* element);

}  // namespace r600cl::sim
