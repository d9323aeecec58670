// The records that `r600cl profile` adds up: one JSON object a line, one line a dispatch.
#pragma once

#include "hardware/pm4/parser.h"
#include "simulator/processor/options.h"

namespace r600cl::sim {

// Appends to the file in one write, so that several cards and processes can share it.
void append_to_profile(const Options& options, const hw::Chip& chip, const hw::pm4::Label& label,
                       const Dispatch& launch, const Outcome& outcome);

}  // namespace r600cl::sim
