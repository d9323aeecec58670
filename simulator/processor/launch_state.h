// What the registers say about a dispatch as a whole.
#pragma once

#include "simulator/options.h"
#include "simulator/processor/register_file.h"

namespace r600cl::sim {

// All of a Dispatch but its code and limits.
Dispatch read_launch(const RegisterFile& registers, const std::array<u32, 3>& groups);

// Strict mode: throws Refusal unless the submission has put the chip into a state that can run it.
void check_launch(const hw::Chip& chip, const Options& options, const RegisterFile& registers,
                  const Dispatch& launch);

}  // namespace r600cl::sim
