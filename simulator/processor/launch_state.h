// What the registers say about a dispatch as a whole.
#pragma once

#include "simulator/processor/options.h"
#include "simulator/processor/register_file.h"

namespace r600cl::sim {

// All of a Dispatch but its code and limits.
Dispatch read_launch(const hw::Chip& chip, const RegisterFile& registers,
                     const std::array<u32, 3>& work_groups);

// Strict mode: throws Refusal unless the submission has put the chip into a state that can run it.
void check_launch(const hw::Chip& chip, const Options& options, const RegisterFile& registers,
                  const Dispatch& launch);

// Throws Refusal if a dispatch would take the register from a compute context that has ended.
void require_current(const Options& options, const RegisterFile& registers,
                     const hw::pm4::Register& reg);

}  // namespace r600cl::sim
