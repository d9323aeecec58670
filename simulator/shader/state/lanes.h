// The shape of the simulator's data. A row holds one dword for each of 64 lanes. A chunk is 16 of
// those lanes, which the host works on at once. A lane is parked while the execution mask has it
// switched off.
#pragma once

#include <array>
#include <bit>

#include "support/types.h"

namespace r600cl::sim {

inline constexpr u32 kLanes = 64;
inline constexpr u32 kChunkLanes = 16;
inline constexpr u32 kChunks = kLanes / kChunkLanes;

using LaneMask = u64;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

constexpr LaneMask first_lanes(u32 count) {
  return count >= kLanes ? kAllLanes : (LaneMask{1} << count) - 1;
}

// for (const u32 lane : LanesOf{mask})
struct LanesOf {
  LaneMask mask;

  constexpr LanesOf begin() const { return *this; }
  static constexpr LanesOf end() { return {0}; }
  constexpr u32 operator*() const { return std::countr_zero(mask); }
  constexpr void operator++() { mask &= mask - 1; }
  constexpr bool operator==(const LanesOf&) const = default;
};

// One channel of one register.
struct alignas(64) Row : std::array<u32, kLanes> {};

// Where a value is kept, in dwords from the first register. Rows lie at and above zero. Constants
// lie below, each repeated to fill one chunk.
using Place = i32;

constexpr Place place_of_row(u32 row) { return static_cast<Place>(row * kLanes); }
constexpr Place place_of_constant(u32 index) {
  return -static_cast<Place>((index + 1) * kChunkLanes);
}
constexpr bool is_constant(Place place) { return place < 0; }
constexpr u32 constant_at(Place place) { return -place / kChunkLanes - 1; }

}  // namespace r600cl::sim
