// Seeded randomness that is the same with every standard library.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "support/types.h"

namespace r600cl::sim {

// SplitMix64's finaliser.
constexpr u64 scramble(u64 bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

class Noise {
 public:
  explicit Noise(u32 seed) : state_(scramble(seed)) {
    std::ranges::generate(stock_, [this] { return static_cast<u32>(next()); });
  }

  u64 next() { return scramble(state_ += 0x9E3779B97F4A7C15); }
  u64 below(u64 limit) { return next() % limit; }

  // Copies from a stock, as every wavefront and work-group needs kilobytes.
  void fill(std::span<u32> dwords) {
    while (!dwords.empty()) {
      const size_t count = std::min(dwords.size(), stock_.size() / 2);
      std::copy_n(&stock_[below(stock_.size() / 2)], count, dwords.data());
      dwords = dwords.subspan(count);
    }
  }

 private:
  u64 state_;
  std::array<u32, 4096> stock_{};
};

}  // namespace r600cl::sim
