// Chooses the members of the next ALU group: first what pops the LDS queues, then the work that is
// due, and then fillers from further on.
#pragma once

#include <span>

#include "compiler/backend/machine/schedule/alu_group_builder.h"
#include "compiler/backend/machine/schedule/state.h"

namespace r600cl::backend::machine {

// Leaves the candidates ranked. It schedules nothing, and the ALU group may come out empty.
AluGroupBuilder fill_alu_group(SchedulerState& state, std::span<Candidate> candidates, u32 urgency);

// The member with that id as it would stand in the next ALU group, reading PV, PS and the queues.
Instruction as_issued(const SchedulerState& state, u32 id);

}  // namespace r600cl::backend::machine
