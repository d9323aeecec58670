// How long work may hold the GPU. Nothing interrupts a submission: the desktop waits for it, and
// after `radeon.lockup_timeout` Linux takes it for a hang and resets the card.
#pragma once

#include "support/types.h"

namespace r600cl::runtime {

struct TimeLimits {
  // From the settings, and from Linux's time-out, which is zero for none.
  static TimeLimits of(u32 lockup_ms);

  u64 batch_ns = 0;        // a batch takes no more work once its worst case has come to this
  u64 submission_ns = 0;   // no batch's worst case is more
  u64 max_quantum_ns = 0;  // the longest that a work-group may run without being suspended
  u64 work_group_ns = 0;   // the longest that it may run in total
};

}  // namespace r600cl::runtime
