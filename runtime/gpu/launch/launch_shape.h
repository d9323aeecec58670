#pragma once

#include <algorithm>

#include "support/types.h"

namespace r600cl::runtime {

// How a launch's work-groups spread over the GPU, and how long they can take at worst. A round is
// one work-group on each SIMD. The worst case runs the rounds one after another.
struct LaunchShape {
  u64 work_groups = 1;
  u32 simds = 1;
  u32 estimated_resident_rounds = 1;  // occupancy; tunes speed, and no limit rests on it
  double worst_round_ns = 0;          // a proven bound, or infinite; excludes any quantum

  u64 resident_work_groups() const { return u64{simds} * estimated_resident_rounds; }
  u64 rounds(u64 count) const { return divide_up<u64>(count, simds); }
  double worst_ns(u64 of_rounds) const { return static_cast<double>(of_rounds) * worst_round_ns; }

  // At least one, and no more than the launch has.
  u64 rounds_within(double ns) const {
    return static_cast<u64>(
        std::clamp(ns / worst_round_ns, 1.0, static_cast<double>(rounds(work_groups))));
  }
};

}  // namespace r600cl::runtime
