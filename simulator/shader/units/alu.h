// Runs micro-ops across lanes.
#pragma once

#include <span>

#include "simulator/shader/plan/micro_op.h"
#include "simulator/shader/units/launch.h"
#include "simulator/shader/units/sample.h"

namespace r600cl::sim {

// Vector accesses may reach this far past the end of an LDS allocation, and leave it as it was.
inline constexpr u32 kLdsPaddingDwords = 2 * kChunkLanes;

struct AluState {
  const Launch* launch = nullptr;
  u32* registers = nullptr;  // Place 0 of a frame
  u32* lds = nullptr;
  AccessSample* sample = nullptr;  // if this work-group is one of the sampled
  LaneMask active = 0;
  LaneMask failed = 0;  // gains the lanes that fail a test, and perhaps some that are parked
  LaneMask guard = kAllLanes;

  // The operand from this lane to the end of its chunk.
  const u32* chunk(const MicroOp& op, u32 number, u32 first_lane) const {
    return registers + op.operand[number] + (is_constant(op.operand[number]) ? 0 : first_lane);
  }
  u32 operand(const MicroOp& op, u32 number, u32 lane) const { return *chunk(op, number, lane); }
  // A constant is spread over `spare`.
  [[gnu::always_inline]] const u32* operand_row(const MicroOp& op, u32 number, Row& spare) const {
    if (!is_constant(op.operand[number])) return registers + op.operand[number];
    const u32 value = operand(op, number, 0);
    for (u32& lane : spare) lane = value;
    return spare.data();
  }
  u32* result(const MicroOp& op) const { return registers + op.result; }
};

// These change the registers of active lanes alone. The thread is in GpuFloatMode.
void interpret(const MicroOp& op, AluState& state);

// Runs a Special::Lds. Addresses are rounded down to the size of the access.
void access_lds(const MicroOp& op, AluState& state);

// Either, or the micro-op's routine with all that it covers.
inline void run_micro_op(const MicroOp& op, AluState& state) {
  if (op.routine != nullptr) {
    state.failed |= op.routine(state.registers, state.active);
  } else if (op.code == code_of(Special::Lds)) {
    access_lds(op, state);
  } else {
    interpret(op, state);
  }
}

}  // namespace r600cl::sim
