// One operation across all lanes. An ALU clause becomes a list of these, run in order.
#pragma once

#include <optional>

#include "hardware/isa/alu_ops.h"
#include "simulator/shader/lanes.h"

namespace r600cl::sim {

// What is not simply an opcode's value for operands a, b and c.
enum class Special : u8 {
  ModifyOperand,      // of a; `detail` holds kAbs and kNeg
  ModifyResult,       // of a; `detail` holds the OutputModifier and kClamp
  CountLowerLanes,    // in a; `detail` is the AluOp
  AcrossSlots,        // from row::kSlotOperands to row::kSlotResults; `detail` is the AluOp
  ReadRelative,       // register b + a, of channel `detail`
  WriteRelative,      // the same gets c
  ReadAfterRelative,  // register c is read just after b + a was written; for strict mode
  Lds,                // `detail` is the LdsOp
  Guard,              // the next Lds takes only the lanes where a is not zero
  Restore,            // copies a in the parked lanes
  Barrier,            // ends a step, and is never run
};

inline constexpr u8 kAbs = 1;
inline constexpr u8 kNeg = 2;
inline constexpr u8 kClamp = 4;

// Dense, for the interpreter's switch: the opcodes, their tests, and the special operations.
enum class Code : u16 {};
inline constexpr u16 kOpcodes = hw::kAluOps.size();

constexpr Code value_of(hw::AluOp op) { return static_cast<Code>(op); }
// Notes the lanes in which a PRED_SET fails, which the end of the clause parks.
constexpr Code test_of(hw::AluOp op) { return static_cast<Code>(kOpcodes + static_cast<u16>(op)); }
constexpr Code code_of(Special special) {
  return static_cast<Code>(2 * kOpcodes + static_cast<u16>(special));
}

inline constexpr u16 kCodes = static_cast<u16>(code_of(Special::Barrier)) + 1;

constexpr std::optional<hw::AluOp> opcode_of(Code code) {
  if (static_cast<u16>(code) >= kOpcodes) return std::nullopt;
  return static_cast<hw::AluOp>(code);
}

struct MicroOp {
  Code code{};
  u8 detail = 0;
  u8 group = 0;  // within its clause, for messages
  // From one chunk of an operand to the next: zero for a constant.
  std::array<u8, 3> stride{};
  Place result = 0;
  std::array<Place, 3> operand{};
};

}  // namespace r600cl::sim
