#include "compiler/backend/machine/schedule/priority.h"

#include <algorithm>

namespace r600cl::backend::machine {
namespace {

// The least goes first.
struct Priority {
  enum class Tier : u8 {
    ScarceSlot,   // the next step needs it, and few slots can run it
    Due,          // the next step needs it
    SparesPorts,  // likewise, but it can wait, and read ports are short
    Filler,       // only a later step needs it
  };

  Tier tier = Tier::Due;
  u32 deadline = 0;
  u32 unforwarded = 0;  // of the most operands that could come from PV or PS
  u32 slack = 0;        // how many ALU groups it can wait without lengthening the schedule

  // The fields in their order and then `position`, as one number, which sorts several times faster.
  unsigned __int128 key(u32 position) const {
    const u64 high = (u64{static_cast<u8>(tier)} << 32 | deadline) << 8 | unforwarded;
    return static_cast<unsigned __int128>(high) << 64 | u64{slack} << 32 | position;
  }
};

u32 forwarded_operands(const Instruction& instruction, const OpenClause& clause) {
  if (instruction.is_wide()) return 0;
  u32 count = 0;
  for_each_read(instruction, [&](Value value) { count += clause.forwarding_slot(value) ? 1 : 0; });
  return count;
}

// The least number of ALU groups before the next step.
u32 length_of_step(std::span<const Candidate> candidates, const SchedulerState& state) {
  u32 length = divide_up(state.ready.due_count(), state.code.chip->alu_slots());
  for (const Candidate& candidate : candidates) {
    if (state.ready.is_due(candidate.position))
      length = std::max(length, state.graph.height[candidate.position]);
  }
  return length;
}

}  // namespace

bool needs_scarce_slot(const Instruction& instruction, hw::Isa isa) {
  const hw::SlotClass slots = hw::info(instruction.op()).slots(isa);
  return slots != hw::SlotClass::Any && slots != hw::SlotClass::Vector;
}

void rank(std::span<Candidate> candidates, const SchedulerState& state, u32 urgency,
          bool spare_ports) {
  const u32 length = length_of_step(candidates, state);
  const auto priority_of = [&](u32 position) -> Priority {
    using enum Priority::Tier;
    const Instruction& instruction = state.code[position];
    const u32 height = state.graph.height[position];
    if (!state.ready.is_due(position))
      return {.tier = Filler, .deadline = state.graph.deadline[position], .slack = kNone - height};
    const u32 slack = length - height;
    if (needs_scarce_slot(instruction, state.code.isa()))
      return {.tier = ScarceSlot, .slack = slack};
    // All that is not urgent ties, and so goes in program order, which keeps live ranges short.
    const u32 urgent_slack = std::min(slack, urgency + 1);
    if (!spare_ports || slack == 0) return {.tier = Due, .slack = urgent_slack};
    return {.tier = SparesPorts,
            .unforwarded = hw::kMaxSources - forwarded_operands(instruction, state.clause),
            .slack = urgent_slack};
  };
  for (Candidate& candidate : candidates) {
    candidate.priority = priority_of(candidate.position).key(candidate.position);
  }
  std::ranges::sort(candidates, {}, &Candidate::priority);
}

}  // namespace r600cl::backend::machine
