// Measures of a finished program. The estimate only ranks code; abi/worst_case.h has the bound that
// safety relies on.
#pragma once

#include "compiler/abi/program.h"
#include "hardware/family.h"
#include "hardware/isa/program.h"

namespace r600cl::backend::machine {

compiler::StaticCounts count(const hw::Program& program);

// What a wavefront costs its SIMD, for choosing between translations of one function. Nothing is
// known of the launch, so each loop is taken to run a few iterations and each branch to be run.
double estimate_cycles(const hw::Program& program, const hw::Chip& chip, u32 gprs);

}  // namespace r600cl::backend::machine
