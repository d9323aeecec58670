#pragma once

#include "compiler/abi/time_bound.h"
#include "hardware/family.h"

namespace r600cl::compiler {

// The loops of some machine code in program order, with the worst-case cycles of each and of what
// lies outside them. Their trip counts are left unbounded. The code must decode.
TimeBound worst_case_costs(std::span<const u32> code, const hw::Chip& chip);

}  // namespace r600cl::compiler
