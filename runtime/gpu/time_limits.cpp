#include "runtime/gpu/time_limits.h"

#include <algorithm>

#include "support/settings.h"

namespace r600cl::runtime {

// A submission stays below 500 ms and below half the time-out, with a fifth to spare.
TimeLimits TimeLimits::of(u32 lockup_ms) {
  constexpr u64 kNsPerMs = 1'000'000;
  const u64 promised_ns = std::min(lockup_ms != 0 ? lockup_ms : ~u32{0}, 1000U) * kNsPerMs / 2;
  const u64 submission_ns = promised_ns / 5 * 4;
  const auto or_none = [](double ns) { return ns > 0 ? static_cast<u64>(ns) : ~u64{0}; };
  return {.batch_ns = promised_ns / 5,
          .submission_ns = submission_ns,
          .max_quantum_ns = std::min(submission_ns, or_none(settings().quantum_ms * kNsPerMs)),
          .work_group_ns = or_none(settings().group_seconds * 1000 * kNsPerMs)};
}

}  // namespace r600cl::runtime
