// Clause merging: the work of an ALU clause that would be short joins the clause before it.
//
//   { a = x + y }; f = fetch a; { b = z * w }; store b   =>   { a = x + y; b = z * w }; f = ...
//
// A clause costs as much as five ALU groups. Only arithmetic moves, and only if all of it can.
#pragma once

#include <span>

#include "compiler/backend/machine/schedule/alu_group_builder.h"
#include "compiler/backend/machine/schedule/state.h"

namespace r600cl::backend::machine {

// Makes the next short clause's work due now, at most once for each step. `members` are about to be
// issued.
bool try_hoisting(SchedulerState& state, std::span<const AluGroupBuilder::Member> members = {});

}  // namespace r600cl::backend::machine
