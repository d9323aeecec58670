// One description of a hardware word's fields serves both encoding and decoding.
//
//   struct Example {
//     static constexpr size_t kWords = 1;
//     u8 count = 0;
//     bool last = false;
//     static constexpr void fields(auto& self, auto&& field) {
//       field(self.count, Bits{0, 5, 0});
//       field(self.last, bit(0, 31));
//     }
//   };
#pragma once

#include <array>
#include <span>
#include <stdexcept>
#include <type_traits>

#include "hardware/bit_field.h"

namespace r600cl::hw {

// Bits high:low of one dword.
struct Bits {
  unsigned word, high, low;
  unsigned bias = 0;  // the field holds its value less this: 1 for counts stored as n - 1

  constexpr unsigned width() const { return high - low + 1; }
  constexpr BitField in_word() const { return {static_cast<u8>(high), static_cast<u8>(low)}; }

  // Signed types are sign-extended.
  template <class T = u32>
  constexpr T read(std::span<const u32> words) const {
    if constexpr (std::is_signed_v<T>) {
      return static_cast<T>(static_cast<i32>(words[word] << (31 - high)) >> (32 - width()));
    } else {
      return static_cast<T>(in_word().get(words[word]) + bias);
    }
  }

  // The field must be zero so far. Throws rather than cut a value short.
  template <class T>
  constexpr void write(std::span<u32> words, T value) const {
    words[word] |= in_word()(static_cast<u32>(value) - bias);
    if (read<T>(words) != value) throw std::out_of_range("a value does not fit its hardware field");
  }
};

constexpr Bits bit(unsigned word, unsigned position) { return {word, position, position}; }

template <class T>
concept HasFields = requires { T::kWords; };

template <HasFields T>
constexpr std::array<u32, T::kWords> encode(const T& value) {
  std::array<u32, T::kWords> words{};
  T::fields(value, [&](auto member, Bits bits) { bits.write(words, member); });
  return words;
}

// Ignores the bits that no field covers, so encoding the result tells whether any was set.
template <HasFields T>
constexpr T decode(std::span<const u32, T::kWords> words) {
  T value{};
  T::fields(value,
            [&]<class Member>(Member& member, Bits bits) { member = bits.read<Member>(words); });
  return value;
}

}  // namespace r600cl::hw
