#include "compiler/backend/machine/schedule/slots.h"

#include <algorithm>
#include <bit>

namespace r600cl::backend::machine {
namespace {

using Member = AluGroupBuilder::Member;

// The channels that a member's first result may take, if movable ones have `free_slots` left.
u32 allowed_channels(const Member& member, u32 free_slots, hw::Isa isa) {
  if (member.channel != kAnyChannel) return 1U << member.channel;
  if (member.slot == hw::kTransSlot) return kVectorSlots;
  const bool is_wide = hw::info(member.op()).is_wide();
  const u32 slots = is_wide ? hw::result_slots(member.op(), isa) : kVectorSlots;
  if (!AluGroupBuilder::is_movable(member))
    return slots & slots_filled(member.op(), isa, member.slot);
  return slots & free_slots & (is_wide ? free_slots >> 1 : free_slots);
}

}  // namespace

void assign_slots_and_channels(std::span<Instruction> alu_group, std::span<const Member> members,
                               Channels& channels, hw::Isa isa) {
  u32 free_slots = kVectorSlots;
  ir::ShortList<u32, hw::kSlots> order;
  for (u32 i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    if (!AluGroupBuilder::is_movable(member))
      free_slots &= ~slots_filled(member.op(), isa, member.slot);
    order.push_back(i);
  }
  // A pair of slots must be taken before a single instruction takes half of it.
  std::ranges::stable_sort(order, std::greater{}, [&](u32 i) {
    const ir::Results& results = alu_group[i].results;
    return std::pair(alu_group[i].is_wide(), results.empty() ? 0 : channels.importance(results[0]));
  });
  for (const u32 i : order) {
    const Member& member = members[i];
    const ir::Results& results = alu_group[i].results;
    const u32 allowed = allowed_channels(member, free_slots, isa);
    const auto channel = results.empty() ? static_cast<u8>(std::countr_zero(allowed))
                                         : channels.choose(results[0], allowed);
    for (u32 n = 0; n < results.size(); ++n) channels.define(results[n], channel + n);
    if (AluGroupBuilder::is_movable(member)) free_slots &= ~slots_filled(member.op(), isa, channel);
    alu_group[i].slot = member.slot == hw::kTransSlot ? hw::kTransSlot : channel;
  }
}

}  // namespace r600cl::backend::machine
