// The order in which ready instructions are offered to an ALU group.
#pragma once

#include <span>

#include "compiler/backend/machine/schedule/state.h"

namespace r600cl::backend::machine {

// Whether few slots can run it.
bool needs_scarce_slot(const Instruction& instruction, hw::Isa isa);

// `urgency` is the Strategy's. With `spare_ports`, instructions that can read PV or PS go before
// others that can wait.
void rank(std::span<Candidate> candidates, const SchedulerState& state, u32 urgency,
          bool spare_ports);

}  // namespace r600cl::backend::machine
