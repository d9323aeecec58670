#include "compiler/backend/machine/schedule/fill.h"

#include <algorithm>

#include "compiler/backend/error.h"
#include "compiler/backend/machine/schedule/priority.h"

namespace r600cl::backend::machine {
namespace {

using Member = AluGroupBuilder::Member;

// An ALU group is offered no more after it has refused this many.
constexpr u32 kMaxMisses = 32;

bool add(const SchedulerState& state, AluGroupBuilder& builder, u32 id) {
  const Instruction instruction = as_issued(state, id);
  const OperandLocations locations = locations_of(
      instruction.operands, [&](Value value) { return state.channels.location(value); });
  const u8 channel =
      instruction.results.empty() ? kAnyChannel : state.channels.of(instruction.results[0]);
  return builder.add(id, instruction, locations, channel);
}

bool readers_are_done(const SchedulerState& state, const AluGroupBuilder& builder, u32 position) {
  return std::ranges::all_of(state.graph.readers[position], [&](u32 reader) {
    return state.pressure.is_done(reader) || builder.contains(reader);
  });
}

// Whether a user of the LDS read can run now, and take its results straight from the queues. Only
// the first two operands can (Evergreen ISA, 8.3.4).
bool can_pop_directly(const SchedulerState& state, const AluGroupBuilder& builder, u32 position) {
  if (state.ready.unscheduled_predecessors(position) !=
          state.graph.edges_between(state.lds.position(), position) ||
      !state.ready.is_due(position) || !readers_are_done(state, builder, position)) {
    return false;
  }
  const Instruction& user = state.code[position];
  const bool ends_block = user.kind == Kind::SetPredicate && state.ready.due_count() == 1;
  if ((user.kind != Kind::Alu && !ends_block) || needs_scarce_slot(user, state.code.isa()))
    return false;
  return user.operands.size() < hw::kMaxSources ||
         !state.lds.source_of(user.operands[hw::kMaxSources - 1]);
}

// Adds all users of the results in the mask `direct`, and a MOV for each result that has others.
bool add_pops(const SchedulerState& state, AluGroupBuilder& builder, u32 direct) {
  const ir::Results& values = state.lds.values();
  const auto users = [&](u32 queue) { return state.liveness.uses.of(values[queue]); };
  const auto is_added = [&](u32 user) { return builder.contains(user); };
  for (u32 queue = 0; queue < values.size(); ++queue) {
    if ((direct >> queue & 1) == 0) continue;
    for (const u32 user : users(queue)) {
      if (!is_added(user) && !(can_pop_directly(state, builder, user) && add(state, builder, user)))
        return false;
    }
  }
  for (u32 queue = 0; queue < values.size(); ++queue) {
    if (!std::ranges::all_of(users(queue), is_added) && !add(state, builder, kFirstPopId + queue))
      return false;
  }
  // Results that nothing reads must leave the queue too.
  return !builder.members().empty() || add(state, builder, kFirstPopId);
}

AluGroupBuilder start_alu_group(const SchedulerState& state) {
  const AluGroupBuilder empty(state.code.isa(), state.clause.kcache());
  if (state.lds.empty()) return empty;
  for (u32 direct = 1U << state.lds.values().size(); direct-- > 0;) {
    if (AluGroupBuilder builder = empty; add_pops(state, builder, direct)) return builder;
  }
  throw InternalError("schedule: the results of an LDS read do not fit one ALU group");
}

// A test ends its block, so it waits for all else that is due, and for the pop of an LDS read.
bool may_test(const SchedulerState& state, const AluGroupBuilder& builder) {
  u32 due = 0;
  for (const Member& member : builder.members()) {
    if (is_pop(member.id)) continue;
    if (LdsQueue::is_pushed_by(state.code[member.id])) return false;
    if (state.ready.is_due(member.id)) ++due;
  }
  return due + 1 == state.ready.due_count();
}

// A store of one dword has its index and its data in x. Made early, those of spills would fill it.
bool crowds_channel(const SchedulerState& state, u32 position) {
  const ir::Results& results = state.code[position].results;
  if (results.empty() || position == state.pressure.front()) return false;
  const u8 channel = state.channels.of(results[0]);
  return channel != kAnyChannel && state.channels.live_in(channel) >= state.strategy.channel_budget;
}

// Offers it the candidates that are due, or the others.
void offer(SchedulerState& state, AluGroupBuilder& builder, std::span<const Candidate> candidates,
           bool due) {
  Pressure& pressure = state.pressure;
  u32 misses = 0;
  i32 growth = 0;
  for (const Member& member : builder.members()) {
    if (!is_pop(member.id)) growth += pressure.growth(member.id);
  }
  // A second sweep is for those that waited for a reader to join.
  for (bool again = true; std::exchange(again, false);) {
    bool waited = false;
    for (const Candidate& candidate : candidates) {
      const u32 position = candidate.position;
      if (builder.is_full() || misses > kMaxMisses) return;
      if (state.ready.is_due(position) != due || builder.contains(position)) continue;
      const Instruction& instruction = state.code[position];
      if (instruction.kind == Kind::Lds && !state.lds.empty()) continue;
      if (instruction.is_wide() && !builder.has_slots_for(instruction.op())) continue;
      if (!readers_are_done(state, builder, position) ||
          (instruction.kind == Kind::SetPredicate && !may_test(state, builder))) {
        waited = true;
        continue;
      }
      const i32 own_growth = pressure.growth(position);
      if (!(due && state.ready.has_hoisted()) &&
          ((own_growth > 0 && !pressure.allows(position, std::max(growth, 0) + own_growth)) ||
           crowds_channel(state, position))) {
        continue;
      }
      if (add(state, builder, position)) {
        growth += own_growth;
        again |= waited;
      } else if (!builder.members().empty()) {
        ++misses;
      }
    }
  }
}

}  // namespace

AluGroupBuilder fill_alu_group(SchedulerState& state, std::span<Candidate> candidates,
                               u32 urgency) {
  const auto with_due_work = [&](bool spare_ports) {
    AluGroupBuilder builder = start_alu_group(state);
    rank(candidates, state, urgency, spare_ports);
    offer(state, builder, candidates, true);
    return builder;
  };
  AluGroupBuilder builder = with_due_work(false);
  if (!builder.is_full() && builder.ran_out_of_ports() && state.clause.forwards_any()) {
    const AluGroupBuilder other = with_due_work(true);
    if (other.members().size() > builder.members().size()) builder = other;
  }
  offer(state, builder, candidates, false);
  return builder;
}

Instruction as_issued(const SchedulerState& state, u32 id) {
  if (is_pop(id)) return state.lds.move_to_register(id - kFirstPopId);
  Instruction instruction = state.code[id];
  if (instruction.is_wide()) {
    // Mesa never lets doubles read PV or PS, so nothing shows that they can.
    const auto moved = state.moved_operands.find(id);
    if (moved != state.moved_operands.end()) instruction.operands = moved->second;
    return instruction;
  }
  for (Operand& operand : instruction.operands) {
    if (!operand.is_value()) continue;
    if (const auto queue = state.lds.source_of(operand)) {
      operand.read(*queue);
    } else if (const auto slot = state.clause.forwarding_slot(operand.value())) {
      operand.read(hw::AluSource::previous(*slot));
    }
  }
  if (instruction.kind == Kind::Lds) instruction.results.clear();
  return instruction;
}

}  // namespace r600cl::backend::machine
