// One operation across all lanes. An ALU clause becomes a list of these, run in order.
#pragma once

#include <optional>

#include "hardware/isa/alu_ops.h"
#include "simulator/shader/state/lanes.h"

namespace r600cl::sim {

// What is not simply an opcode's value for operands a, b and c.
enum class Special : u8 {
  ModifyOperand,      // of a; `detail` holds kAbs and kNeg
  ModifyResult,       // of a; `detail` holds the OutputModifier and kClamp
  CountLowerLanes,    // in a; `detail` is the AluOp
  Reduction,          // of row::kSlotOperands; `detail` is the AluOp
  Double,             // from row::kSlotOperands to row::kSlotResults; `detail` is the AluOp
  ReadRelative,       // register b + a, of channel `detail`
  WriteRelative,      // the same gets c
  ReadAfterRelative,  // registers c and b + a: one is read just after the other is written; for
                      // strict mode
  Lds,                // `detail` is the LdsOp
  Guard,              // the next Lds takes only the lanes where a is not zero

  Barrier,  // ends a step, and is never run
};

inline constexpr u8 kAbs = 1;
inline constexpr u8 kNeg = 2;
inline constexpr u8 kClamp = 4;

// Dense, so that it can index tables: the opcodes, their tests, and the special operations.
enum class MicroOpcode : u16 {};
inline constexpr u16 kOpcodes = hw::kAluOps.size();

constexpr MicroOpcode value_of(hw::AluOp op) { return static_cast<MicroOpcode>(op); }
// Notes the lanes in which a PRED_SET fails, which the end of the clause parks.
constexpr MicroOpcode test_of(hw::AluOp op) {
  return static_cast<MicroOpcode>(kOpcodes + static_cast<u16>(op));
}
constexpr MicroOpcode code_of(Special special) {
  return static_cast<MicroOpcode>(2 * kOpcodes + static_cast<u16>(special));
}

inline constexpr u16 kMicroOpcodes = static_cast<u16>(code_of(Special::Barrier)) + 1;

constexpr std::optional<hw::AluOp> opcode_of(MicroOpcode code) {
  if (static_cast<u16>(code) >= kOpcodes) return std::nullopt;
  return static_cast<hw::AluOp>(code);
}

constexpr std::optional<hw::AluOp> opcode_tested_by(MicroOpcode code) {
  const auto op = opcode_of(static_cast<MicroOpcode>(static_cast<u16>(code) - kOpcodes));
  return op && info(*op).sets_predicate() ? op : std::nullopt;
}

// JIT code that runs several micro-ops in the active lanes of a frame. Gives the lanes that fail a
// test, and perhaps some that are parked.
using Routine = LaneMask (*)(u32* registers, LaneMask active);

struct MicroOp {
  MicroOpcode code{};
  u8 detail = 0;
  u8 alu_group = 0;    // within its clause, for messages
  bool lasts = false;  // its result is no temporary, so parked lanes must keep theirs
  u16 covered = 1;     // the micro-ops, from this one on, that the routine runs
  Routine routine = nullptr;
  Place result = 0;
  std::array<Place, 3> operand{};
};

}  // namespace r600cl::sim
