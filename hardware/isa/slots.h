// Instructions that fill several slots of an ALU group: Cayman's repeats, the lane count, and the
// wide opcodes, which are those for doubles and FLT_TO_UINT4.
//
// Here an instruction reads and writes lists of dwords, in which a double is its low dword and then
// its high one. Its results come out in neighbouring slots, and it is said to stand in the first.
#pragma once

#include <array>
#include <bit>
#include <optional>

#include "hardware/isa/alu.h"

namespace r600cl::hw {

inline constexpr unsigned kMaxOperandDwords = 6;
inline constexpr unsigned kMaxResultDwords = 3;

constexpr unsigned operand_dwords(AluOp op) {
  if (op == AluOp::FltToUint4) return kChannels;
  if (!info(op).is_double()) return info(op).operands;
  if (op == AluOp::Flt32ToFlt64) return 1;
  if (op == AluOp::Ldexp64) return 3;  // a double and an integer
  return info(op).rough() ? 2 : 2 * info(op).operands;
}

constexpr unsigned result_dwords(AluOp op) {
  if (op == AluOp::Frexp64) return 3;  // the exponent, and then the fraction
  return info(op).result == AluType::Double && !info(op).rough() ? 2 : 1;
}

// Whether that operand holds the sign of a float or a double, on which NEG and ABS act.
constexpr bool holds_sign(AluOp op, unsigned operand) {
  if (!info(op).is_double()) return info(op).source != AluType::Int;
  return operand % 2 == 1 || op == AluOp::Flt32ToFlt64;
}

// The vector slots in which a wide opcode can stand, as a mask.
constexpr u32 result_slots(AluOp op, Isa isa) {
  if (info(op).slots(isa) == SlotClass::Trans) return 0;
  if (op == AluOp::FltToUint4) return 0b1111;
  return info(op).rough() || op == AluOp::Frexp64 ? 0b0010 : 0b0101;
}

// The slots that an instruction fills if it stands in `slot`, as a mask.
constexpr u32 slots_filled(AluOp op, Isa isa, unsigned slot) {
  if (op == AluOp::Mbcnt32loAccumPrevInt) return 0b0011;
  switch (info(op).slots(isa)) {
    case SlotClass::Pair: return 0b0011U << slot;
    case SlotClass::Three: return 0b0111 | 1U << slot;
    case SlotClass::Four: return 0b1111;
    default: return 1U << slot;
  }
}

// What one of those slots holds. The numbers count the instruction's dwords.
struct SlotRole {
  static constexpr u8 kNone = 0xFF;

  AluOp op{};
  std::array<u8, kMaxSources> operands{0, 1, 2};  // kNone for a source that is ignored
  u8 result = kNone;
};

constexpr std::array<std::optional<SlotRole>, kSlots> expand(AluOp op, Isa isa, unsigned slot) {
  using Operands = std::array<u8, kMaxSources>;
  const auto double_operands = [&](unsigned at) -> Operands {
    if (info(op).rough()) return {1, 0};
    // One slot reads the low dwords, and the others the high ones.
    const bool reads_low = op == AluOp::Mul64 || op == AluOp::Fma64 ? at == 3 : at % 2 == 1;
    if (op == AluOp::Flt32ToFlt64) return {reads_low ? SlotRole::kNone : u8{0}};
    if (op == AluOp::Ldexp64) return {reads_low ? u8{0} : u8{1}, 2};
    return reads_low ? Operands{0, 2, 4} : Operands{1, 3, 5};
  };
  std::array<std::optional<SlotRole>, kSlots> roles;
  for (u32 left = slots_filled(op, isa, slot); left != 0; left &= left - 1) {
    const unsigned at = std::countr_zero(left);
    SlotRole& role = roles[at].emplace(SlotRole{op});
    if (op == AluOp::Mbcnt32loAccumPrevInt && at != slot) role.op = AluOp::Mbcnt32hiInt;
    if (info(op).is_double()) role.operands = double_operands(at);
    if (op == AluOp::FltToUint4) role.operands = {static_cast<u8>(at)};
    if (at >= slot && at - slot < result_dwords(op)) role.result = static_cast<u8>(at - slot);
  }
  return roles;
}

}  // namespace r600cl::hw
