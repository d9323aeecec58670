#include "compiler/backend/machine/group.h"

#include <algorithm>
#include <bit>

#include "compiler/binary/abi.h"
#include "hardware/isa/ports.h"

namespace r600cl::backend::machine {
namespace {

using hw::AluOp;
using hw::SlotClass;

constexpr u32 kSignBit = 0x80000000;

template <size_t N>
std::optional<u32> find_or_add(ir::ShortList<u32, N>& list, u32 item) {
  const auto index = static_cast<u32>(std::ranges::find(list, item) - list.begin());
  if (index == N) return std::nullopt;
  if (index == list.size()) list.push_back(item);
  return index;
}

}  // namespace

std::optional<hw::AluSource> Pages::lock(u32 dword) {
  const u32 constant = dword % kDwords / hw::kChannels;
  const auto first_line = static_cast<u8>(dword / kDwords * 2);
  for (u32 index = 0; index < sets_.size(); ++index) {
    hw::KcacheSet& set = sets_[index];
    if (set.lines != 0 && set.line != first_line) continue;
    set = {compiler::kParameterConstantBuffer, first_line,
           std::max<u8>(set.lines, constant / hw::kKcacheLineConstants + 1)};
    return hw::AluSource::kcache(index, constant, dword % hw::kChannels);
  }
  return std::nullopt;
}

std::optional<hw::AluInstruction> Sources::translate(const Instruction& instruction,
                                                     const std::array<Home, 3>& registers) {
  hw::AluInstruction alu{.op = instruction.op()};
  if (const auto* lds = std::get_if<ir::Lds>(&instruction.operation)) {
    alu.lds_op = lds->op;
    alu.lds_offset = lds->index_offset;
  } else {
    alu.clamp = std::get<ir::Alu>(instruction.operation).clamp;
    alu.update_exec_mask = alu.update_pred = instruction.kind == Kind::Test;
  }
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    Operand operand = instruction.operands[i];
    std::optional<hw::AluSource> source;
    if (operand.is_value()) {
      source = hw::AluSource::gpr(registers[i].reg, registers[i].channel);
    } else if (operand.is_constant()) {
      source = pages.lock(operand.bits);
    } else if (operand.is_special()) {
      source = operand.special();
    } else {
      if (hw::info(alu.op).source == hw::AluType::Float &&
          hw::info(alu.op).result != hw::AluType::Raw &&
          (operand.bits == ir::float_literal(-1.0F).bits ||
           operand.bits == ir::float_literal(-0.5F).bits)) {
        operand.bits ^= kSignBit;
        operand.neg = operand.abs ? operand.neg : !operand.neg;
      }
      source = hw::AluSource::inline_constant(operand.bits);
      if (!source) {
        if (const auto index = find_or_add(literals, operand.bits)) {
          source = hw::AluSource::literal(*index);
        }
      }
    }
    if (!source) return std::nullopt;
    alu.src[i] = *source;
    alu.src[i].abs = operand.abs;
    alu.src[i].neg = operand.neg;
  }
  return alu;
}

u32 slots_filled(AluOp op, hw::Isa isa, u32 slot) {
  if (op == AluOp::Mbcnt32loAccumPrevInt) return 0b0011;
  switch (hw::info(op).slots(isa)) {
    case SlotClass::Three: return 0b0111 | 1U << slot;
    case SlotClass::Four: return 0b1111;
    default: return 1U << slot;
  }
}

void place(hw::AluGroup& group, const hw::AluInstruction& instruction, hw::Isa isa, u32 slot) {
  group.slots[slot] = instruction;
  for (u32 others = slots_filled(instruction.op, isa, slot) & ~(1U << slot); others != 0;
       others &= others - 1) {
    const auto other = static_cast<u8>(std::countr_zero(others));
    hw::AluInstruction& copy = group.slots[other].emplace(instruction);
    if (copy.op == AluOp::Mbcnt32loAccumPrevInt) copy.op = AluOp::Mbcnt32hiInt;
    copy.dst = {.chan = other};
    copy.write = false;
  }
}

bool Draft::contains(u32 id) const {
  return std::ranges::find(members_, id, &Member::id) != members_.end();
}

bool Draft::is_movable(const Member& member) {
  return member.slot != hw::kTransSlot && member.channel == kAnyChannel &&
         (member.slots == SlotClass::Any || member.slots == SlotClass::Vector);
}

// Returns the slots that are then filled, or 0 if the members do not fit with that one in t.
u32 Draft::assign_slots(Members& members, u32 trans) const {
  u32 filled = 0;
  for (u32 i = 0; i < members.size(); ++i) {
    Member& member = members[i];
    member.slot = i == trans ? hw::kTransSlot : member.channel % hw::kChannels;
    if (i != trans && member.slots == SlotClass::Trans) return 0;
    if (is_movable(member)) continue;
    const u32 slots = slots_filled(member.alu.op, isa_, member.slot);
    if ((filled & slots) != 0) return 0;
    filled |= slots;
  }
  for (Member& member : members) {
    if (!is_movable(member)) continue;
    const int slot = std::countr_one(filled);
    if (slot >= int{hw::kChannels}) return 0;
    member.slot = static_cast<u8>(slot);
    filled |= 1U << slot;
  }
  return filled;
}

bool Draft::has_ports(const Members& members) const {
  hw::AluGroup group;
  for (const Member& member : members) group.slots[member.slot] = member.alu;
  return hw::fits_constant_ports(group) && hw::assign_bank_swizzles(group);
}

bool Draft::add(u32 id, const Instruction& instruction, std::array<Home, 3> homes, u8 channel) {
  if (is_full()) return false;
  // Registers that are live together are different ones, so any numbering shows the conflicts.
  auto registers = registers_;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    if (!instruction.operands[i].is_value()) continue;
    const auto number = find_or_add(registers[homes[i].channel], homes[i].reg);
    ran_out_of_ports_ |= !number;
    if (!number) return false;
    homes[i].reg = *number;
  }
  Sources sources = sources_;
  const auto alu = sources.translate(instruction, homes);
  if (!alu) return false;

  Members members = members_;
  members.push_back({id, *alu, hw::info(alu->op).slots(isa_), channel});
  const auto count = static_cast<u32>(members.size());
  // First with t as it is, and then with each other member there, the new one first.
  const auto in_trans = std::ranges::find(members_, hw::kTransSlot, &Member::slot);
  const bool has_trans =
      isa_ != hw::Isa::Cayman &&
      std::ranges::none_of(members, [](const Member& member) { return member.alu.is_lds(); });
  const u32 present =
      !has_trans || in_trans == members_.end() ? kNone : in_trans - members_.begin();
  for (u32 turn = 0; turn <= (has_trans ? count : 0); ++turn) {
    const u32 trans = turn == 0 ? present : count - turn;
    if (turn != 0 && (trans == present || (members[trans].slots != SlotClass::Trans &&
                                           members[trans].slots != SlotClass::Any))) {
      continue;
    }
    const u32 filled = assign_slots(members, trans);
    if (filled == 0) continue;
    if (!has_ports(members)) {
      ran_out_of_ports_ = true;
      continue;
    }
    members_ = members;
    sources_ = sources;
    registers_ = registers;
    filled_ = has_trans ? filled : filled | 1U << hw::kTransSlot;
    return true;
  }
  return false;
}

}  // namespace r600cl::backend::machine
