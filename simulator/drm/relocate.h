// Turns the offsets in a submission into addresses, as Linux's command stream checker does. It
// refuses what it cannot relocate, but leaves the lists of forbidden registers to the real checker,
// which the tests run.
#pragma once

#include "hardware/family.h"
#include "simulator/processor/submission.h"

namespace r600cl::sim {

// Throws IoctlError. Afterwards every packet is well formed.
void relocate(const hw::Chip& chip, Submission& submission, bool keep_tiling_flags);

}  // namespace r600cl::sim
