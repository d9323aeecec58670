// Measures of a finished program.
#pragma once

#include "compiler/binary/program.h"
#include "hardware/family.h"
#include "hardware/isa/program.h"

namespace r600cl::backend::machine {

compiler::StaticCounts count(const hw::Program& program);

// What a wavefront costs its SIMD, for choosing between translations of one function. Nothing is
// known of the launch, so each loop is taken to make a few trips and each branch to be run.
double estimate_cycles(const hw::Program& program, const hw::Chip& chip, u32 gprs);

}  // namespace r600cl::backend::machine
