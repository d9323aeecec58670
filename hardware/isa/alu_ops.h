// The one table of ALU opcodes, shared by the compiler, the disassembler and the simulator.
// What each opcode computes is in evaluate.h.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "hardware/family.h"

namespace r600cl::hw {

// Evergreen here means every VLIW5 chip, Barts, Turks and Caicos included; Cayman includes Aruba.
enum class Isa : u8 { Evergreen, Cayman };

constexpr Isa isa_of(const Chip& chip) { return chip.is_cayman() ? Isa::Cayman : Isa::Evergreen; }

// Dense, so that it can index arrays. The hardware's code is info(op).code.
enum class AluOp : u8 {
#define R600CL_ALU_OP(op, ...) op,
#include "hardware/isa/alu_ops.def"
};

// Op3 has no ABS, no output modifier and no write mask. Lds writes no register.
enum class AluForm : u8 { Op2, Op3, Lds };

// Where in an ALU group an opcode may stand.
enum class SlotClass : u8 {
  None,    // the instruction set lacks it
  Any,     // one of x, y, z, w and, on Evergreen, t
  Vector,  // one of x, y, z, w
  Trans,   // t
  X,       // x
  Pair,    // x and y, or z and w
  Three,   // repeated in x, y and z, and in w if the result goes there
  Four,    // repeated in x, y, z and w
};

// Modifiers act on the sign and value of a float, so Int operands and results take none.
// Raw values are copied bit for bit unless a modifier is present.
enum class AluType : u8 { Float, Int, Raw, Double };

struct AluOpInfo {
  static constexpr unsigned kCommutative = 1;  // in the first two operands
  static constexpr unsigned kApproximate = 2;  // silicon may differ from evaluate() within a bound
  static constexpr unsigned kSetsPredicate = 4;
  static constexpr unsigned kSpecial = 8;  // not a function of one lane's operands: no evaluate()
  static constexpr unsigned kNeedsFp64 = 16;  // only on Cypress, Hemlock, Cayman and Aruba
  static constexpr unsigned kReduction = 32 | kSpecial;  // one result from four slots' operands
  static constexpr unsigned kWide = 512;                 // slots.h lists its dwords
  static constexpr unsigned kDouble = 64 | kWide | kSpecial | kNeedsFp64;  // see doubles.h
  static constexpr unsigned kRough = 128;  // it gives only an approximate high dword of a double
  static constexpr unsigned kGivesTruth = 256;  // all ones or zero

  std::string_view name;
  AluForm form;
  u8 code;
  u8 operands;
  SlotClass evergreen, cayman;
  AluType source, result;
  unsigned traits;

  constexpr SlotClass slots(Isa isa) const { return isa == Isa::Cayman ? cayman : evergreen; }
  constexpr bool commutative() const { return (traits & kCommutative) != 0; }
  constexpr bool approximate() const { return (traits & kApproximate) != 0; }
  constexpr bool sets_predicate() const { return (traits & kSetsPredicate) != 0; }
  constexpr bool special() const { return (traits & kSpecial) != 0; }
  constexpr bool is_reduction() const { return (traits & kReduction) == kReduction; }
  constexpr bool is_wide() const { return (traits & kWide) != 0; }
  constexpr bool is_double() const { return (traits & kDouble) == kDouble; }
  constexpr bool rough() const { return (traits & kRough) != 0; }
  constexpr bool gives_truth() const { return (traits & kGivesTruth) != 0; }
  // Whether each of its slots has operands of its own.
  constexpr bool across_slots() const { return is_reduction() || (is_double() && !rough()); }
  constexpr bool needs_fp64() const { return (traits & kNeedsFp64) != 0; }
};

inline constexpr auto kAluOps = [] {
  constexpr unsigned kCommutative = AluOpInfo::kCommutative;
  constexpr unsigned kApproximate = AluOpInfo::kApproximate;
  constexpr unsigned kSetsPredicate = AluOpInfo::kSetsPredicate;
  constexpr unsigned kSpecial = AluOpInfo::kSpecial;
  constexpr unsigned kNeedsFp64 = AluOpInfo::kNeedsFp64;
  constexpr unsigned kReduction = AluOpInfo::kReduction;
  constexpr unsigned kWide = AluOpInfo::kWide;
  constexpr unsigned kDouble = AluOpInfo::kDouble;
  constexpr unsigned kRough = AluOpInfo::kRough;
  constexpr unsigned kGivesTruth = AluOpInfo::kGivesTruth;
  return std::to_array<AluOpInfo>({
#define R600CL_ALU_OP(op, name, form, code, operands, evergreen, cayman, source, result, traits) \
  {name,                                                                                         \
   AluForm::form,                                                                                \
   code,                                                                                         \
   operands,                                                                                     \
   SlotClass::evergreen,                                                                         \
   SlotClass::cayman,                                                                            \
   AluType::source,                                                                              \
   AluType::result,                                                                              \
   traits},
#include "hardware/isa/alu_ops.def"
  });
}();

constexpr const AluOpInfo& info(AluOp op) { return kAluOps[static_cast<size_t>(op)]; }

constexpr bool has_opcode(const Chip& chip, AluOp op) {
  return info(op).slots(isa_of(chip)) != SlotClass::None &&
         (chip.has_fma || !info(op).needs_fp64());
}

constexpr bool has_doubles(const Chip& chip) { return has_opcode(chip, AluOp::Add64); }

std::optional<AluOp> find_alu_op(std::string_view name);
std::optional<AluOp> find_alu_op(AluForm form, u32 code);

}  // namespace r600cl::hw
