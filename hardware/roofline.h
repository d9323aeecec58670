// The most that a chip can get through in a cycle of its engine clock.
#pragma once

#include "hardware/family.h"

namespace r600cl::hw {

// The cycles for which one wavefront's instruction occupies its SIMD.
inline constexpr u32 kAluGroupCycles = 4;
inline constexpr u32 kFetchCycles = 16;

constexpr u32 peak_operations_per_cycle(const Chip& chip) {
  return chip.simds() * chip.wave_lanes / kAluGroupCycles * chip.alu_slots();
}

constexpr double peak_bytes_per_cycle(const Chip& chip) {
  constexpr double kBestPublishedShare = 0.83;  // of the memory's peak
  return kBestPublishedShare * chip.board.memory_mb_per_second / chip.board.engine_mhz;
}

}  // namespace r600cl::hw
