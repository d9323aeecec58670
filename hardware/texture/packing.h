// How a kernel turns a colour into a texel. The runtime works this out, so that one short piece of
// code, with hardly a branch, serves every format (compiler/library/images/write.cl).
#pragma once

#include <array>

#include "support/types.h"

namespace r600cl::hw {

struct TexelPacking {
  enum class RareType : u32 { None, SignedNormalized, Half };

  RareType rare_type = RareType::None;
  float scale = 0;  // of a normalised channel; zero for any other
  u32 least = 0;    // this and the next: of an integer channel
  u32 most = 0;

  // Each channel is rotated right to its place within a dword. A mask then picks the bits of one of
  // two values: red or green make a first pair, and blue or alpha a second.
  std::array<u32, 4> rotation{};
  u32 red_in_first_pair = 0;
  u32 blue_in_second_pair = 0;
  u32 first_pair_in_first_dword = 0;  // or else the second pair
  u32 green_in_second_dword = 0;      // likewise
};

}  // namespace r600cl::hw
