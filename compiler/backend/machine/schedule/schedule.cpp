// Top-down list scheduling for VLIW: fills ALU groups, and chooses each value's channel as it goes.
//
//   a = x + y        { x: a = x + y;  y: b = z * w }
//   b = z * w   =>   { x: c = PV.x - PV.y }
//   c = a - b
//
// Fetches, stores and control flow keep their order, in steps (dependences.h). An ALU group is
// issued only for what the next step needs. Its spare slots take work from further on, even from
// inside or beyond an if: arithmetic has no effect but its result, and a lane that does not need
// the result ignores it.
//
// What overwrites a shared location stays behind the readers of the old value, and in its own
// region if other lanes have yet to read that. Every ALU group is checked against the read ports as
// it is filled.
#include <algorithm>

#include "compiler/backend/error.h"
#include "compiler/backend/machine/passes.h"
#include "compiler/backend/machine/schedule/fill.h"
#include "compiler/backend/machine/schedule/hoist.h"
#include "compiler/backend/machine/schedule/slots.h"
#include "compiler/backend/machine/schedule/state.h"

namespace r600cl::backend::machine {
namespace {

class Scheduler : private SchedulerState {
 public:
  Scheduler(Code& unscheduled, Strategy chosen) : SchedulerState(unscheduled, chosen) {
    scheduled_.reserve(code.size());
  }

  bool run() {
    for (u32 index = 0; index < graph.steps.size(); ++index) {
      const Step step = graph.steps[index];
      ready.start_step(index);
      has_tested_ = false;
      while (ready.due_count() != 0 || !lds.empty() || should_wait(step) ||
             (!clause.empty() && !has_tested_ && try_hoisting(*this))) {
        issue_alu_group();
      }
      take(step);
    }
    code.instructions = std::move(scheduled_);
    return pressure.has_refused();
  }

 private:
  // Whether to issue more ALU groups although the step has all that it needs. Work left behind can
  // fill spare slots later, but not if there is much of it, or if it would keep too many values
  // live.
  bool should_wait(Step step) {
    if (pressure.front() >= step.begin) return false;
    i32 growth = 0;
    for (u32 position = step.begin; position < step.end; ++position) {
      growth += pressure.growth(position);
    }
    if (step.begin - pressure.front() > kWindow || !pressure.allows(step.begin, growth))
      return true;
    ready.collect(candidates_);
    const auto is_left_behind = [&](const Candidate& c) { return c.position < step.begin; };
    return std::ranges::count_if(candidates_, is_left_behind) >= 2 * code.chip->alu_slots();
  }

  void take(Step step) {
    for (u32 position = step.begin; position < step.end; ++position) {
      Instruction instruction = code[position];
      u32 allowed = kVectorSlots;
      if (const auto* indexed = std::get_if<ir::Indexed>(&instruction.operation)) {
        if (!clause.has_room_for(1)) end_clause();
        instruction.starts = clause.next_start();
        clause.append_indexed_access();
        allowed = 1U << indexed->channel;  // so that the reads of a register fit one ALU group
      } else if (instruction.kind == Kind::Barrier) {
        if (clause.is_full()) end_clause();
        instruction.starts = clause.next_start();
      }
      for (const Value result : instruction.results) {
        const u8 channel = channels.of(result);
        channels.define(result,
                        channel == kAnyChannel ? channels.choose(result, allowed) : channel);
      }
      scheduled_.push_back(instruction);
      complete(position);
      if (!instruction.in_alu_clause()) end_clause();
    }
  }

  void end_clause() { clause = {}; }

  void complete(u32 position) {
    dead_.clear();
    pressure.schedule(position, dead_);
    for (const Value value : dead_) channels.release(value);
    ready.release_successors(position);
  }

  // Whether most wavefronts will run what follows a test. Few pass a test of equality.
  bool is_likely(u32 test) const {
    const bool is_equality = code[test].op() == hw::AluOp::PredSetEInt;
    return code[test + 1].kind != Kind::If || !is_equality;
  }

  void issue_alu_group() {
    ready.collect(candidates_);
    // The queue must be empty when a clause ends, so a read needs room for its pop too.
    const bool may_read = std::ranges::any_of(
        candidates_, [&](const Candidate& c) { return code[c.position].kind == Kind::Lds; });
    if (lds.empty() && !clause.has_room_for(may_read ? 2 : 1)) end_clause();
    const AluGroupBuilder builder = fill_alu_group(*this, candidates_, strategy.urgency);
    for (const AluGroupBuilder::Member& member : builder.members()) {
      if (is_pop(member.id) || code[member.id].kind != Kind::SetPredicate) continue;
      if (is_likely(member.id) && try_hoisting(*this, builder.members())) return;
      has_tested_ = true;
    }
    if (!builder.members().empty()) return commit(builder);
    if (move_crowded_operand()) return;
    // Only the clause's constants can be in the way.
    if (clause.empty()) throw InternalError("schedule: no instruction fits an empty ALU group");
    end_clause();
  }

  // The dwords of a wide opcode can be more than one channel has read ports for. Issues an ALU
  // group that copies one such operand to the channel with the fewest, if a candidate has one.
  bool move_crowded_operand() {
    for (const Candidate& candidate : candidates_) {
      Instruction user = as_issued(*this, candidate.position);
      const std::optional<u32> crowded = channels.crowded_operand(user);
      if (!crowded) continue;
      std::array<u32, hw::kChannels> reads{};
      for_each_read(user, [&](Value value) { ++reads.at(channels.of(value)); });
      Instruction move = alu(hw::AluOp::Mov, code.new_value(), {user.operands[*crowded].value()});
      move.slot = static_cast<u8>(std::ranges::min_element(reads) - reads.begin());
      move.starts = clause.next_start();
      move.origin = user.origin;
      code.location(move.results[0]).channel = move.slot;
      clause.append(std::span(&move, 1), {clause.kcache()}, code.isa());
      scheduled_.push_back(move);
      user.operands[*crowded].read(move.results[0]);
      moved_operands[candidate.position] = user.operands;
      return true;
    }
    return false;
  }

  void commit(const AluGroupBuilder& builder) {
    const size_t first = scheduled_.size();
    for (const AluGroupBuilder::Member& member : builder.members())
      scheduled_.push_back(as_issued(*this, member.id));
    const std::span alu_group = std::span(scheduled_).subspan(first);
    for (u32 queue = 0; !lds.empty() && queue < lds.values().size(); ++queue) {
      const Value value = lds.values()[queue];
      if (!builder.contains(kFirstPopId + queue))
        channels.define(value, channels.of(value) % hw::kChannels);
    }
    assign_slots_and_channels(alu_group, builder.members(), channels, code.isa());
    std::ranges::sort(alu_group, {}, &Instruction::slot);
    alu_group[0].starts = clause.next_start();
    clause.append(alu_group, builder.sources(), code.isa());

    if (!lds.empty()) complete(lds.pop());
    for (const AluGroupBuilder::Member& member : builder.members()) {
      if (is_pop(member.id)) continue;
      ready.remove(member.id);
      if (LdsQueue::is_pushed_by(code[member.id])) {
        lds.push(member.id);
      } else {
        complete(member.id);
      }
    }
  }

  std::vector<Candidate> candidates_;
  std::vector<Value> dead_;
  std::vector<Instruction> scheduled_;
  bool has_tested_ = false;  // in this step
};

}  // namespace

bool schedule(Code& code, Strategy strategy) { return Scheduler(code, strategy).run(); }

}  // namespace r600cl::backend::machine
