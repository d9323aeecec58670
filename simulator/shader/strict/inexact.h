// Strict mode's part in the opcodes whose results silicon does not pin down.
#pragma once

#include "simulator/shader/units/alu.h"

namespace r600cl::sim {

constexpr bool truncates(hw::AluOp op) {
  return op == hw::AluOp::FltToInt || op == hw::AluOp::FltToUint;
}

// Throws a Fault if the micro-op has an operand for which its result is not known.
void check_operand(const MicroOp& op, const AluState& state);

// Runs an approximate opcode, with as much error as the options ask for.
void run_perturbed(const MicroOp& op, const AluState& state);

}  // namespace r600cl::sim
