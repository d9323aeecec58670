// The card's modelled time. It stands still while the card is idle.
#pragma once

#include <atomic>

#include "hardware/family.h"

namespace r600cl::sim {

constexpr u64 cycles_to_nanoseconds(const hw::Chip& chip, u64 cycles) {
  return divide_up<u64>(cycles * 1000, chip.board.engine_mhz);
}

constexpr u64 nanoseconds_to_cycles(const hw::Chip& chip, u64 nanoseconds) {
  return nanoseconds * chip.board.engine_mhz / 1000;
}

// One thread at a time advances it; any may read it.
class Clock {
 public:
  static constexpr u32 kCrystalKhz = 27000;

  u64 nanoseconds() const { return nanoseconds_.load(std::memory_order_relaxed); }
  u64 ticks() const { return nanoseconds() * (kCrystalKhz / 1000) / 1000; }
  void advance(u64 by) { nanoseconds_.store(nanoseconds() + by, std::memory_order_relaxed); }

 private:
  // Programs take a zero timestamp for a missing one.
  std::atomic<u64> nanoseconds_ = 1'000'000'000;
};

}  // namespace r600cl::sim
