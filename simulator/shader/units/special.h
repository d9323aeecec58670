// The rare micro-ops, which run lane by lane.
#pragma once

#include "simulator/shader/units/alu.h"

namespace r600cl::sim {

void run_special(const MicroOp& op, AluState& state);

// The register that a relative access names in this lane. It may lie outside NUM_GPRS.
inline i64 relative_gpr(const MicroOp& op, const AluState& state, u32 lane) {
  return i64{static_cast<i32>(state.operand(op, 0, lane))} + state.operand(op, 1, lane);
}

}  // namespace r600cl::sim
