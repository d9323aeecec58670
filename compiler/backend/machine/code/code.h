// The machine IR: one list of instructions, with markers for control flow. Every value has one
// definition, which dominates its uses, and a location.
//
// A phi is a variable: values that share one location. PhiSource marks the one that leaves a region
// in that location, and PhiResult defines what the location holds when the next region starts.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/backend/ir/instruction.h"
#include "hardware/family.h"
#include "hardware/isa/alu.h"
#include "support/types.h"

namespace r600cl::backend::machine {

using ir::Value;

inline constexpr u32 kNone = 0xFFFFFFFF;

struct Operand {
  // The first four are the IR's. Special is a select of the hardware's own: PV, the LDS queue...
  enum class Kind : u8 { Undefined, Value, Literal, Constant, Special };

  Kind kind = Kind::Undefined;
  bool abs = false;
  bool neg = false;
  u32 bits = 0;

  constexpr Operand() = default;
  constexpr Operand(Value value) : kind(Kind::Value), bits(value.id) {}
  constexpr Operand(ir::Operand from)
      : kind(static_cast<Kind>(from.kind)), abs(from.abs), neg(from.neg), bits(from.bits) {}
  constexpr explicit Operand(hw::AluSource source) { read(source); }

  constexpr bool is_undefined() const { return kind == Kind::Undefined; }
  constexpr bool is_value() const { return kind == Kind::Value; }
  constexpr bool is_literal() const { return kind == Kind::Literal; }
  constexpr bool is_constant() const { return kind == Kind::Constant; }
  constexpr bool is_special() const { return kind == Kind::Special; }
  constexpr Value value() const { return {bits}; }
  constexpr hw::AluSource special() const {
    return hw::AluSource::gpr(bits / hw::kChannels, bits % hw::kChannels);
  }
  // The slot of the previous ALU group whose result it reads, as PV or PS.
  constexpr std::optional<u32> forwarded_slot() const {
    if (!is_special()) return std::nullopt;
    if (special().sel == hw::sel::kPreviousScalar) return hw::kTransSlot;
    if (special().sel == hw::sel::kPreviousVector) return special().chan;
    return std::nullopt;
  }

  // These change what is read and keep the modifiers.
  constexpr void read(Value value) {
    kind = Kind::Value;
    bits = value.id;
  }
  constexpr void read(hw::AluSource source) {
    kind = Kind::Special;
    bits = source.sel * hw::kChannels + source.chan;
  }

  friend constexpr auto operator<=>(const Operand&, const Operand&) = default;
};

enum class Kind : u8 {
  // What ALU groups are made of.
  Alu,  // or WideAlu
  Lds,
  SetPredicate,  // the PRED_SET of the If or Break that follows; it ends its block
  // MOVA_INT and a relative MOV, in ALU groups of their own. The ALU clause goes on.
  Indexed,
  // Events, which end an ALU clause.
  Fetch,  // of a buffer or a texture
  Store,  // or an atomic
  WaitAck,
  Barrier,
  // Control, which ends a block. Every If has an Else.
  If,
  Else,
  EndIf,
  Loop,
  Break,
  EndLoop,
  PhiSource,
  PhiResult,
  Input,  // the code starts with all six: local id and then group id, x to z
};

enum class Starts : u8 { Nothing, AluGroup, Clause };

using Operands = ir::ShortList<Operand, hw::kMaxOperandDwords>;

struct Instruction {
  Kind kind = Kind::Alu;
  ir::Operation operation;
  Operands operands;
  ir::Results results;
  // Set by scheduling. An instruction that fills several slots names that of its first result.
  u8 slot = 0;
  Starts starts = Starts::Nothing;
  bool is_inverted = false;  // of a Break: the lanes that fail the test leave
  ir::Origin origin{};

  bool in_alu_group() const { return kind <= Kind::SetPredicate; }
  bool in_alu_clause() const { return kind <= Kind::Indexed; }
  bool is_control() const { return kind >= Kind::If; }
  bool reads_clock() const {
    return !operands.empty() && operands[0] == Operand(hw::AluSource{hw::sel::kTimeLo});
  }
  bool is_wide() const { return std::holds_alternative<ir::WideAlu>(operation); }
  hw::AluOp op() const {
    if (is_wide()) return std::get<ir::WideAlu>(operation).op;
    return kind == Kind::Lds ? hw::AluOp::LdsIdxOp : std::get<ir::Alu>(operation).op;
  }
  // Whether it is a MOV with no modifier.
  bool moves_bits() const;
  // Whether it gives one value's bits to another.
  bool is_copy() const { return moves_bits() && operands[0].is_value(); }
};

Instruction alu(hw::AluOp op, Value result, const Operands& operands);

inline constexpr u8 kAnyChannel = hw::kChannels;
// R0 and R1, which are their own virtual registers.
inline constexpr u32 kInputRegisters = 2;
inline constexpr u32 kInputs = kInputRegisters * 3;

// A channel of a virtual register; after allocation, of a real one. The values of one register
// either all have a channel, or all wait for scheduling to choose the same one.
struct Location {
  u32 reg = 0;
  u8 channel = kAnyChannel;

  // A dense number. One that waits for its channel counts as x: it has the register to itself.
  u32 index() const { return reg * hw::kChannels + channel % hw::kChannels; }
  bool operator==(const Location&) const = default;
};

// Where the Input at that position arrives.
constexpr Location input_location(u32 position) {
  return {position / 3, static_cast<u8>(position % 3)};
}

struct Code {
  const hw::Chip* chip = nullptr;
  std::vector<Instruction> instructions;
  std::vector<Location> locations;  // by value
  u32 private_bytes = 0;
  u32 indexed_registers = 0;  // the real ones that follow the inputs, and hold no value
  u32 spills = 0;
  u32 gprs = 0;  // set by allocation
  bool has_lines = false;

  hw::Isa isa() const { return hw::isa_of(*chip); }
  u32 size() const { return static_cast<u32>(instructions.size()); }
  u32 value_count() const { return static_cast<u32>(locations.size()); }
  u32 register_count() const { return value_count() + kInputRegisters; }
  const Instruction& operator[](u32 position) const { return instructions[position]; }
  Location& location(Value value) { return locations[value.id]; }
  const Location& location(Value value) const { return locations[value.id]; }

  // A value with a register of its own.
  Value new_value() {
    locations.push_back({.reg = register_count()});
    return {value_count() - 1};
  }
  Value new_value(Location location) {
    locations.push_back(location);
    return {value_count() - 1};
  }

  struct Insertion {
    u32 before = 0;
    Instruction instruction;
  };
  // Insertions at one position keep their order. `removed` is empty, or has a flag a position.
  void edit(std::vector<Insertion> insertions, const std::vector<bool>& removed = {});
};

// Calls visit(value) for each operand that is a value.
template <typename Visit>
void for_each_read(const Instruction& instruction, const Visit& visit) {
  for (const Operand operand : instruction.operands) {
    if (operand.is_value()) visit(operand.value());
  }
}

// The first position from that one on that is no PhiSource.
inline u32 after_phi_sources(const Code& code, u32 position) {
  while (code[position].kind == Kind::PhiSource) ++position;
  return position;
}

// Values are numbered in the order of their definitions, and show their location where it matters.
std::string print(const Code& code);

}  // namespace r600cl::backend::machine
