// How far a loop's counters can go, from the tests that end it.
#pragma once

#include <vector>

#include "compiler/backend/analysis/values.h"

namespace r600cl::backend {

// The loop ends, if not before, on the trip on which `phi + lead` passes the bound.
struct Limit {
  const ir::Loop::Phi* phi = nullptr;
  ir::Operand lead;       // a literal, or the step
  Expression test;        // an integer comparison
  bool is_first = false;  // the counter is the comparison's first operand

  ir::Operand bound() const { return is_first ? test.b : test.a; }
};

std::vector<Limit> limits_of(const ir::Loop& loop, const Values& values);

// A bound on how often the body starts, or 0. May be asked before the body is analysed.
u32 most_trips(const ir::Loop& loop, const Values& values);

// What the phi can be at the start of a trip.
Known known_counter(const ir::Loop& loop, const ir::Loop::Phi& phi, u32 trips,
                    const Values& values);

}  // namespace r600cl::backend
