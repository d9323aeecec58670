#pragma once

#include <algorithm>

#include "support/types.h"

namespace r600cl::runtime {

// How a launch's groups spread over the GPU, and how long they can take at worst. A round is one
// group on each SIMD. The worst case runs the rounds one after another.
struct LaunchShape {
  u64 groups = 1;
  u32 simds = 1;
  u32 resident_rounds = 1;    // that run at once, by the timing model
  double worst_round_ns = 0;  // may be infinite; of preemptible code, beyond its quantum

  u64 resident_groups() const { return u64{simds} * resident_rounds; }
  u64 rounds(u64 of_groups) const { return divide_up<u64>(of_groups, simds); }
  double worst_ns(u64 of_rounds) const { return static_cast<double>(of_rounds) * worst_round_ns; }

  // At least one, and no more than the launch has.
  u64 rounds_within(double ns) const {
    return static_cast<u64>(
        std::clamp(ns / worst_round_ns, 1.0, static_cast<double>(rounds(groups))));
  }
};

}  // namespace r600cl::runtime
