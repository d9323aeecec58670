// Induction variable analysis: proves the ranges of a loop's counters, and its greatest trip count,
// from its exit conditions.
#pragma once

#include <span>
#include <vector>

#include "compiler/backend/analysis/values.h"

namespace r600cl::backend {

// The loop ends, if not before, in the iteration on which `phi + offset` passes the bound.
struct ExitCondition {
  const ir::Loop::Phi* phi = nullptr;
  ir::Operand offset;     // a literal, or the step
  Expression test;        // an integer comparison
  bool is_first = false;  // the counter is the comparison's first operand

  ir::Operand bound() const { return is_first ? test.b : test.a; }
};

std::vector<ExitCondition> exit_conditions_of(const ir::Loop& loop, const Values& values);

// A proven bound on how often the body starts. May be asked before the body is analysed.
std::optional<u32> prove_max_trips(const ir::Loop& loop, const Values& values);

// What the phi can be at the start of an iteration. `exits` and `trips` are those of its loop.
Known known_induction_variable(const ir::Loop::Phi& phi, std::span<const ExitCondition> exits,
                               std::optional<u32> trips, const Values& values);

}  // namespace r600cl::backend
