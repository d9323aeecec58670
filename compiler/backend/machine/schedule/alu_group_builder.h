// Which instructions can share an ALU group.
#pragma once

#include <array>

#include "compiler/backend/machine/code/alu_encoding.h"

namespace r600cl::backend::machine {

// An ALU group that is being filled. Whatever it has accepted can be encoded, with any channels for
// the results that still lack one.
class AluGroupBuilder {
 public:
  struct Member {
    u32 id = 0;  // the caller's
    Translated translated;
    hw::SlotClass slots = hw::SlotClass::Any;
    u8 channel = kAnyChannel;  // that the first result must have
    u8 slot = 0;

    hw::AluOp op() const { return translated.alu.op; }
  };

  AluGroupBuilder(hw::Isa isa, KcacheLocks kcache) : isa_(isa), sources_{kcache} {}

  // `locations` are those of its value operands. Changes nothing if the instruction does not fit.
  bool add(u32 id, const Instruction& instruction, OperandLocations locations, u8 channel);

  const ir::ShortList<Member, hw::kSlots>& members() const { return members_; }
  bool contains(u32 id) const;
  bool is_full() const { return filled_ == kAllSlots; }
  // A quick test, which says nothing of which slots are free.
  bool has_slots_for(hw::AluOp op) const;
  const Sources& sources() const { return sources_; }
  // Whether adding failed for want of read ports, which other members might have spared.
  bool ran_out_of_ports() const { return ran_out_of_ports_; }

  // Whether it can trade slots with other such members, or move to empty vector slots.
  static bool is_movable(const Member& member);

 private:
  using Members = ir::ShortList<Member, hw::kSlots>;

  u32 assign_slots(Members& members, u32 trans) const;
  bool has_ports(const Members& members) const;

  hw::Isa isa_;
  Sources sources_;
  Members members_;
  std::array<ir::ShortList<u32, hw::kReadCycles>, hw::kChannels>
      registers_;   // those read, by channel
  u32 filled_ = 0;  // with t, where that cannot be used
  bool ran_out_of_ports_ = false;
};

}  // namespace r600cl::backend::machine
