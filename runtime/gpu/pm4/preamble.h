#pragma once

#include "hardware/family.h"
#include "runtime/gpu/pm4/command_stream.h"

namespace r600cl::runtime {

// Gives the whole chip to compute, whatever state another program left it in: Linux saves and
// restores nothing between submissions. Afterwards the chip is idle and no RAT is bound.
void emit_preamble(CommandStream& stream, const hw::Chip& chip);

// The preamble's part in the compute context, for when the chip has been given a new one.
void emit_compute_context(CommandStream& stream);

}  // namespace r600cl::runtime
