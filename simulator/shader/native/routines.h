// Host code for runs of micro-ops. The interpreter stores every result, which is what limits its
// speed; a routine keeps them in the host's registers. It is only ever a shortcut: the interpreter
// defines what a micro-op does, and runs whatever has no routine.
#pragma once

#include <memory>

#include "simulator/shader/core.h"
#include "simulator/shader/plan/plan.h"

namespace r600cl::sim {

// Sets MicroOp::routine throughout the plan, and returns what keeps the routines alive. Sets none
// if the host's vectors are too narrow, or if the process may not make memory executable.
std::shared_ptr<void> add_routines(Plan& plan, const CoreOptions& options);

}  // namespace r600cl::sim
