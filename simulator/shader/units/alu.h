// Runs micro-ops across lanes.
#pragma once

#include <span>

#include "simulator/shader/launch.h"
#include "simulator/shader/plan/micro_op.h"
#include "simulator/shader/sample.h"

namespace r600cl::sim {

// Vector accesses may reach this far past the end of an LDS allocation, and leave it as it was.
inline constexpr u32 kLdsPaddingDwords = 2 * kChunkLanes;

struct AluState {
  const Launch* launch = nullptr;
  u32* registers = nullptr;  // Place 0 of a frame
  u32* lds = nullptr;
  AccessSample* sample = nullptr;  // if this work-group is one of the sampled
  LaneMask active = 0;
  LaneMask failed = 0;  // gains the active lanes that fail a test
  LaneMask guard = kAllLanes;

  u32 operand(const MicroOp& op, u32 number, u32 lane) const {
    return registers[op.operand[number] + static_cast<Place>(op.stride[number] != 0 ? lane : 0)];
  }
  // A constant is spread over `spare`.
  const u32* operand_row(const MicroOp& op, u32 number, Row& spare) const {
    if (op.stride[number] != 0) return registers + op.operand[number];
    spare.fill(operand(op, number, 0));
    return spare.data();
  }
  u32* result(const MicroOp& op) const { return registers + op.result; }
};

// At least one lane is active. Results may reach the parked lanes of any half of the tile that has
// one. The thread is in GpuFloatMode.
void run_micro_ops(std::span<const MicroOp> ops, AluState& state);

}  // namespace r600cl::sim
