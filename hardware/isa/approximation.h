// How far silicon may be from the true value of an approximate opcode. No measurement is known, so
// the bounds are those that Direct3D demanded of these chips.
#pragma once

#include "hardware/isa/alu_ops.h"

namespace r600cl::hw {

// A result that silicon might give for operand `a`: the lowest at `position` -1, the nearest at 0
// and the highest at 1. Zeros, infinities and NaNs are exact. Only for info(op).approximate().
u32 approximate(AluOp op, u32 a, float position);

}  // namespace r600cl::hw
