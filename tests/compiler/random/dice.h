#pragma once

#include <random>

#include "support/types.h"

namespace r600cl::test {

// The same numbers with any standard library.
class Dice {
 public:
  explicit Dice(u32 seed) : engine_(seed) {}

  u32 bits() { return engine_(); }
  u32 below(size_t limit) { return bits() % limit; }
  bool one_in(u32 chances) { return below(chances) == 0; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace r600cl::test
