// What the witnesses' tests share.
#pragma once

#include <array>
#include <random>
#include <vector>

#include "hardware/family.h"
#include "support/settings.h"

namespace r600cl::test {

inline const hw::Chip& shim_chip() { return *hw::find_chip(settings().shim_chips.at(0)); }

inline constexpr u32 kItems = 256;
inline constexpr u32 kGroupItems = 128;  // several wavefronts on every chip

// The first 64 items pair each of the edge values with each other; the rest is noise of all widths.
inline std::vector<u32> operands(bool second) {
  constexpr auto kEdges =
      std::to_array<u32>({0, 1, 2, 31, 0xFFFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF});
  std::mt19937 noise(second ? 2 : 1);
  std::vector<u32> values(kItems);
  for (u32 i = 0; i < kItems; ++i) {
    const u32 wide = noise();
    values[i] = i < 64 ? kEdges[second ? i / 8 : i % 8] : wide >> (i % 2 == 0 ? 0 : noise() % 32);
  }
  return values;
}

inline const std::vector<u32> kA = operands(false);
inline const std::vector<u32> kB = operands(true);

// The values of `item` for 0 to count - 1.
template <class Function>
auto tabulate(u32 count, Function item) {
  std::vector<std::decay_t<decltype(item(0U))>> values(count);
  for (u32 i = 0; i < count; ++i) values[i] = item(i);
  return values;
}

}  // namespace r600cl::test
