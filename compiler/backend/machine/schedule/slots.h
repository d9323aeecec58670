// Once an ALU group's members are known, they get their slots and their results their channels. A
// vector slot writes its own channel, so the two are one choice.
#pragma once

#include <span>

#include "compiler/backend/machine/schedule/alu_group_builder.h"
#include "compiler/backend/machine/schedule/channels.h"

namespace r600cl::backend::machine {

// `alu_group` has the instructions of `members`, in their order.
void assign_slots_and_channels(std::span<Instruction> alu_group,
                               std::span<const AluGroupBuilder::Member> members, Channels& channels,
                               hw::Isa isa);

}  // namespace r600cl::backend::machine
