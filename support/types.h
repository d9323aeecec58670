// Short names for the integers that hardware is described in, and arithmetic on sizes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace r600cl {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

inline constexpr u64 kKiB = 1024;
inline constexpr u64 kMiB = 1024 * kKiB;
inline constexpr u64 kGiB = 1024 * kMiB;

template <std::integral T>
constexpr T divide_up(T value, std::type_identity_t<T> unit) {
  return value / unit + (value % unit != 0 ? 1 : 0);
}

template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> unit) {
  return divide_up(value, unit) * unit;
}

template <std::integral T>
constexpr T round_down(T value, std::type_identity_t<T> unit) {
  return value / unit * unit;
}

// Whether [offset, offset + size) lies within [0, limit), however large the three are.
constexpr bool fits_within(u64 offset, u64 size, u64 limit) {
  return offset <= limit && size <= limit - offset;
}

// Joins lambdas into one visitor for std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace r600cl
