#pragma once

#include "tests/compiler/random/dice.h"

namespace r600cl::test {

class RandomSource : public Dice {
 public:
  using Dice::Dice;

  // Often near a power of two, where rules go wrong.
  u32 number() {
    const u32 power = 1U << below(32);
    const u32 noise = bits();
    return pick(
        {below(4), below(33), power, power - 1, -power, noise, noise >> below(32), -below(3)});
  }
};

}  // namespace r600cl::test
