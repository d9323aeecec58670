// The ALU clause that the scheduler is filling.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <span>

#include "compiler/backend/machine/code/alu_encoding.h"

namespace r600cl::backend::machine {

class OpenClause {
 public:
  bool empty() const { return size_ == 0; }
  bool is_full() const { return size_ == hw::kMaxAluClauseSlots; }
  // However large they turn out.
  bool has_room_for(u32 alu_groups) const {
    return size_ + alu_groups * kLargestAluGroup <= hw::kMaxAluClauseSlots;
  }
  // What the next ALU group starts.
  Starts next_start() const { return empty() ? Starts::Clause : Starts::AluGroup; }
  const KcacheLocks& kcache() const { return kcache_; }

  // Whether the last ALU group left anything in PV or PS, and in which slot it left a value.
  bool forwards_any() const { return !forwarded_.empty(); }
  std::optional<u8> forwarding_slot(Value value) const {
    const auto* found = std::ranges::find(forwarded_, value, &Forwarded::value);
    return found == forwarded_.end() ? std::nullopt : std::optional(found->slot);
  }

  void append(std::span<const Instruction> alu_group, const Sources& sources, hw::Isa isa) {
    u32 filled = 0;
    forwarded_.clear();
    for (const Instruction& instruction : alu_group) {
      filled |= slots_filled(instruction.op(), isa, instruction.slot);
      if (instruction.is_wide()) continue;  // Mesa keeps PV and PS away from doubles too
      for (const Value result : instruction.results)
        forwarded_.push_back({result, instruction.slot});
    }
    // An instruction in t may need a NOP in the slot of its channel.
    const bool may_need_filler = filled >> hw::kTransSlot != 0 && filled != kAllSlots;
    size_ += std::popcount(filled) + (may_need_filler ? 1 : 0) +
             divide_up(static_cast<u32>(sources.literals.size()), 2);
    kcache_ = sources.kcache;
  }

  // At most a MOVA_INT and a MOV, each with a literal.
  void append_indexed_access() {
    forwarded_.clear();
    size_ += 4;
  }

 private:
  static constexpr u32 kLargestAluGroup = hw::kSlots + hw::kMaxLiterals / 2;

  struct Forwarded {
    Value value;
    u8 slot = 0;
  };

  u32 size_ = 0;  // in 64-bit slots
  KcacheLocks kcache_;
  ir::ShortList<Forwarded, hw::kSlots> forwarded_;
};

}  // namespace r600cl::backend::machine
