#pragma once

#include "compiler/abi/time_bound.h"
#include "compiler/backend/ir/function.h"
#include "hardware/family.h"

namespace r600cl::backend {

// Whether some launch could prove a bound for each long loop.
bool can_be_bounded(const ir::Function& function);

// Joins the function's trip counts with the costs of the machine code that was made from it. For a
// preemptible function, the bound is on the time by which a wavefront can overrun its quantum.
compiler::TimeBound bound_time(const ir::Function& function, std::span<const u32> code,
                               const hw::Chip& chip);

}  // namespace r600cl::backend
