// Instructions as the hardware sees them, and which of them can share a group.
#pragma once

#include <array>
#include <optional>

#include "compiler/backend/machine/code.h"
#include "hardware/isa/control.h"

namespace r600cl::backend::machine {

// A clause can lock two pages of constants, each of them a kcache set's two lines.
class Pages {
 public:
  static constexpr u32 kDwords = hw::kKcacheSetConstants * hw::kChannels;

  // The operand that reads this dword, unless two other pages are locked.
  std::optional<hw::AluSource> lock(u32 dword);
  std::array<hw::KcacheSet, 2> sets() const { return sets_; }

 private:
  std::array<hw::KcacheSet, 2> sets_{};
};

// Turns operands into sources for one group.
struct Sources {
  Pages pages;
  ir::ShortList<u32, hw::kMaxLiterals> literals{};

  // Without its destination. `registers` says where each value operand is. Empty if the group has
  // no room for its literals or the clause for its constants; this object is then spoilt.
  std::optional<hw::AluInstruction> translate(const Instruction& instruction,
                                              const std::array<Home, 3>& registers);
};

// The slots that an instruction fills if it stands in `slot`, as a mask.
u32 slots_filled(hw::AluOp op, hw::Isa isa, u32 slot);

// Puts it in all of those slots; only `slot` writes.
void place(hw::AluGroup& group, const hw::AluInstruction& instruction, hw::Isa isa, u32 slot);

// A group that is being filled. Whatever it has accepted can be encoded, with any channels for
// the results that still lack one.
class Draft {
 public:
  struct Member {
    u32 id = 0;  // the caller's
    hw::AluInstruction alu;
    hw::SlotClass slots = hw::SlotClass::Any;
    u8 channel = kAnyChannel;  // that the result must have
    u8 slot = 0;
  };

  Draft(hw::Isa isa, Pages pages) : isa_(isa), sources_{pages} {}

  // `homes` are those of its value operands. Changes nothing if the instruction does not fit.
  bool add(u32 id, const Instruction& instruction, std::array<Home, 3> homes, u8 channel);

  const ir::ShortList<Member, hw::kSlots>& members() const { return members_; }
  bool contains(u32 id) const;
  bool is_full() const { return filled_ == 0x1F; }
  const Sources& sources() const { return sources_; }
  // Whether adding failed for want of read ports, which other members might have spared.
  bool ran_out_of_ports() const { return ran_out_of_ports_; }

  // Whether it can trade slots with another such member, or move to an empty vector slot.
  static bool is_movable(const Member& member);

 private:
  using Members = ir::ShortList<Member, hw::kSlots>;

  u32 assign_slots(Members& members, u32 trans) const;
  bool has_ports(const Members& members) const;

  hw::Isa isa_;
  Sources sources_;
  Members members_;
  std::array<ir::ShortList<u32, 3>, hw::kChannels> registers_;  // those read, by channel
  u32 filled_ = 0;                                              // with t, where that cannot be used
  bool ran_out_of_ports_ = false;
};

}  // namespace r600cl::backend::machine
