// The JIT: it compiles runs of micro-ops to x86 vector code, one routine for each run. The
// interpreter stores every result, which is what limits its speed; a routine keeps them in the
// host's registers. It is only ever a shortcut: the interpreter defines what a micro-op does, and
// runs whatever has no routine.
#pragma once

#include <memory>

#include "simulator/shader/plan/plan.h"
#include "simulator/shader/state/options.h"

namespace r600cl::sim {

// Sets MicroOp::routine throughout the plan, and returns what keeps the routines alive. Sets none
// if the host's vectors are too narrow, or if the process may not make memory executable.
std::shared_ptr<void> jit_compile(Plan& plan, const CoreOptions& options);

}  // namespace r600cl::sim
