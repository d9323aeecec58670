// A named run of bits in a register, packet or descriptor word.
#pragma once

#include <cstdint>
#include <string_view>

namespace r600cl::hw::pm4 {

struct Field {
  std::string_view name;
  std::uint32_t shift = 0;
  std::uint32_t width = 1;

  [[nodiscard]] constexpr std::uint32_t max() const { return ~0U >> (32 - width); }
  [[nodiscard]] constexpr std::uint32_t mask() const { return max() << shift; }

  // The field holding `value` (a number, a bool or an enumerator), to be or-ed with its neighbours.
  template <typename T>
  [[nodiscard]] constexpr std::uint32_t operator()(T value) const {
    return (static_cast<std::uint32_t>(value) & max()) << shift;
  }

  // The field's value within `word`.
  template <typename T = std::uint32_t>
  [[nodiscard]] constexpr T of(std::uint32_t word) const {
    return static_cast<T>((word >> shift) & max());
  }
};

}  // namespace r600cl::hw::pm4
