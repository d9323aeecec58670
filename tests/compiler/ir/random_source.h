#pragma once

#include <array>
#include <initializer_list>
#include <random>

#include "support/types.h"

namespace r600cl::test {

class RandomSource {
 public:
  explicit RandomSource(u32 seed) : engine_(seed) {}

  u32 bits() { return engine_(); }
  u32 below(size_t limit) { return bits() % limit; }
  bool one_in(u32 count) { return below(count) == 0; }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  // Often near a power of two, where rules go wrong.
  u32 number() {
    const u32 power = 1U << below(32);
    const u32 noise = bits();
    return one_of(
        {below(4), below(33), power, power - 1, -power, noise, noise >> below(32), -below(3)});
  }

 private:
  std::mt19937 engine_;
};

}  // namespace r600cl::test
