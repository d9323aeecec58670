// Fills ALU groups from the top down, and chooses each value's channel as it goes.
//
// A group is issued only for what the next step needs. Its spare slots take work from further on,
// even from inside or beyond an if: arithmetic has no effect but its result, and a lane that does
// not need the result ignores it. What overwrites a shared home stays behind the readers of the old
// value, and in its own region if other lanes have yet to read that. Every group is checked against
// the read ports as it is filled.
#include <algorithm>
#include <bit>

#include "compiler/backend/error.h"
#include "compiler/backend/machine/channels.h"
#include "compiler/backend/machine/dependences.h"
#include "compiler/backend/machine/group.h"
#include "compiler/backend/machine/passes.h"
#include "compiler/backend/machine/pressure.h"

namespace r600cl::backend::machine {
namespace {

using hw::SlotClass;

// These bound the work for each group, which keeps the pass linear.
constexpr u32 kWindow = 2048;
constexpr size_t kMaxCandidates = 96;
constexpr u32 kMaxMisses = 32;
constexpr u32 kMaxStepsAhead = 3;

// Wavefronts that skip a branch may pay this many groups to spare the others a clause.
constexpr u32 kMaxTestDelay = 2;

constexpr u32 kLargestGroup = hw::kSlots + hw::kMaxLiterals / 2;
constexpr u32 kPopId = kNone - 1;  // in a draft: a MOV that takes the result of an LDS read
constexpr hw::AluSource kPop{hw::sel::kLdsQueueAPop};

class Scheduler {
 public:
  Scheduler(Code& code, Strategy strategy)
      : code_(code),
        strategy_(strategy),
        width_(code.chip->alu_slots()),
        liveness_(code),
        structure_(liveness_.structure),
        graph_(code, liveness_),
        pressure_(code, liveness_, strategy.budget),
        channels_(code, liveness_, graph_.shares_home),
        waiting_(graph_.predecessor_count),
        ready_(code.size() / 64 + 1),
        due_(graph_.steps.size()) {
    for (u32 position = 0; position < code.size(); ++position) {
      if (!code[position].in_group()) continue;
      ++due_[graph_.deadline[position]];
      if (waiting_[position] == 0) set_ready(position);
    }
    scheduled_.reserve(code.size());
  }

  bool run() {
    for (step_ = 0; step_ < graph_.steps.size(); ++step_) {
      find_reach();
      has_adopted_ = has_tested_ = false;
      while (due_[step_] != 0 || read_ != kNone || step_should_wait() ||
             (clause_size_ != 0 && !has_tested_ && adopt_next_clause({}))) {
        issue_group();
      }
      take_step();
    }
    code_.instructions = std::move(scheduled_);
    return pressure_.has_refused();
  }

 private:
  struct Candidate {
    u64 key = 0;  // the least goes first
    u32 position = 0;
  };
  struct Forwarded {
    Value value;
    u8 slot = 0;
  };

  const Step& step() const { return graph_.steps[step_]; }
  bool is_due(u32 position) const { return graph_.deadline[position] == step_; }
  SlotClass slots_of(u32 position) const {
    return hw::info(code_[position].op()).slots(code_.isa());
  }
  void set_ready(u32 position) { ready_[position / 64] |= u64{1} << position % 64; }

  // Work may come from as far as the end of this region, or the next loop.
  void find_reach() {
    const u32 here = step_ == 0 ? 0 : graph_.steps[step_ - 1].end;
    if (here < code_.size() && !code_[here].is_control()) region_ = structure_.region_at(here);
    next_loop_ = std::max(next_loop_, here);
    while (next_loop_ < code_.size() && code_[next_loop_].kind != Kind::Loop) ++next_loop_;
    reach_ = std::min(next_loop_, structure_[region_].end);
  }

  // Work that stands before the step but is not needed by it can share later groups.
  bool step_should_wait() {
    if (pressure_.front() >= step().begin) return false;
    i32 growth = 0;
    for (u32 position = step().begin; position < step().end; ++position) {
      growth += pressure_.growth(position);
    }
    if (step().begin - pressure_.front() > kWindow || !pressure_.allows(step().begin, growth)) {
      return true;
    }
    collect_candidates();
    return std::ranges::count_if(candidates_, [&](const Candidate& candidate) {
             return candidate.position < step().begin;
           }) >= 2 * width_;
  }

  // Whether that step needs an ALU clause before it, or a POP in its place, even with no work.
  bool has_clause_anyway(u32 step) const {
    u32 position = graph_.steps[step].begin;
    if (position == code_.size()) return true;
    while (code_[position].kind == Kind::Give) ++position;
    const Kind kind = code_[position].kind;
    return kind == Kind::Barrier || kind == Kind::Else || kind == Kind::EndIf ||
           (kind == Kind::Fetch && code_[graph_.steps[step - 1].begin].kind == Kind::Store);
  }

  // A clause costs as much as five groups. So if the next one would be short, and all its work can
  // be done before this step, that work becomes due now. `members` are about to be issued.
  bool adopt_next_clause(std::span<const Draft::Member> members) {
    u32 next = step_ + 1;
    while (next < graph_.steps.size() && next < step_ + kMaxStepsAhead && due_[next] == 0) ++next;
    if (has_adopted_ || next >= graph_.steps.size() || due_[next] == 0 || due_[next] > 3 * width_ ||
        has_clause_anyway(next) || graph_.steps[next].begin > reach_ ||
        graph_.steps[next].begin - pressure_.front() > kWindow) {
      return false;
    }
    std::vector<u32> earlier;  // than the instruction in hand, and not yet scheduled
    for (const Draft::Member& member : members) {
      earlier.push_back(member.id == kPopId ? read_ : member.id);
    }
    const auto is_earlier = [&](u32 position) {
      return std::ranges::count(earlier, position) != 0;
    };
    i32 growth = 0;
    for (const u32 position : graph_.work[next]) {
      if (pressure_.is_done(position)) continue;
      u32 waiting = waiting_[position];
      for (const u32 other : earlier) {
        waiting -= std::ranges::count(graph_.successors[other], position);
      }
      const bool is_read = std::ranges::all_of(graph_.readers[position], [&](u32 reader) {
        return pressure_.is_done(reader) ||
               (is_earlier(reader) && code_[reader].kind != Kind::Test);
      });
      if (is_read && is_earlier(position)) continue;
      growth += std::max(pressure_.growth(position), 0);
      if (waiting != 0 || !is_read || code_[position].kind != Kind::Alu ||
          !may_run_here(position) ||
          (!members.empty() && graph_.height[position] > kMaxTestDelay) ||
          !pressure_.allows(position, growth)) {
        return false;
      }
      earlier.push_back(position);
    }
    if (earlier.size() == members.size()) return false;
    for (const u32 position : graph_.work[next]) graph_.deadline[position] = step_;
    due_[step_] += std::exchange(due_[next], 0);
    return has_adopted_ = true;
  }

  void take_step() {
    for (u32 position = step().begin; position < step().end; ++position) {
      Instruction instruction = code_[position];
      if (instruction.kind == Kind::Barrier && clause_size_ == hw::kMaxAluClauseSlots) end_clause();
      if (instruction.kind == Kind::Barrier) {
        instruction.starts = clause_size_ == 0 ? Starts::Clause : Starts::Group;
      }
      for (const Value result : instruction.results) {
        const u8 channel = channels_.of(result);
        channels_.define(result, channel == kAnyChannel ? channels_.choose(result, 0xF) : channel);
      }
      scheduled_.push_back(instruction);
      retire(position);
      release_successors(position);
      end_clause();
    }
  }

  void end_clause() {
    clause_size_ = 0;
    pages_ = {};
    previous_.clear();
  }

  void retire(u32 position) {
    dead_.clear();
    pressure_.schedule(position, dead_);
    for (const Value value : dead_) channels_.release(value);
  }

  void release_successors(u32 position) {
    for (const u32 successor : graph_.successors[position]) {
      if (--waiting_[successor] == 0 && code_[successor].in_group()) set_ready(successor);
    }
  }

  bool may_run_here(u32 position) const {
    const Instruction& instruction = code_[position];
    if (is_due(position) || position == pressure_.front()) return true;
    if (instruction.kind == Kind::Test) return false;
    if (instruction.kind == Kind::Lds) return instruction.results.empty();
    return !graph_.displaces[instruction.results[0].id] ||
           structure_.region_at(position) == region_;
  }

  void collect_candidates() {
    candidates_.clear();
    const u32 front = pressure_.front();
    const u32 end = std::min(reach_, front + kWindow);
    const size_t most = has_adopted_ ? kWindow : kMaxCandidates;  // adopted work may stand last
    for (u32 word = front / 64; word * 64 < end && candidates_.size() < most; ++word) {
      for (u64 bits = ready_[word]; bits != 0; bits &= bits - 1) {
        const u32 position = word * 64 + std::countr_zero(bits);
        if (position < end && may_run_here(position)) candidates_.push_back({0, position});
      }
    }
  }

  bool is_scarce(u32 position) const {
    return slots_of(position) != SlotClass::Any && slots_of(position) != SlotClass::Vector;
  }

  u32 forwarded_operands(u32 position) const {
    u32 count = 0;
    for_each_read(code_[position], [&](Value value) { count += previous_slot(value) ? 1 : 0; });
    return count;
  }

  // First what only one slot can run, then what would lengthen the schedule if it waited, then the
  // rest in program order, which keeps few values live.
  void rank_candidates(bool spare_ports) {
    u32 length = divide_up(due_[step_], width_);
    for (const Candidate& candidate : candidates_) {
      if (is_due(candidate.position)) length = std::max(length, graph_.height[candidate.position]);
    }
    for (Candidate& candidate : candidates_) {
      const u32 position = candidate.position;
      const u64 height = graph_.height[position];
      const u64 slack = length - height;
      if (!is_due(position)) {
        candidate.key = u64{1} << 63 | u64{graph_.deadline[position]} << 32 | (kNone - height);
      } else if (is_scarce(position)) {
        candidate.key = slack;
      } else if (spare_ports && slack != 0) {
        candidate.key = u64{6 - forwarded_operands(position)} << 32 |
                        std::min<u64>(slack, strategy_.urgency + u64{1});
      } else {
        candidate.key = u64{1} << 32 | std::min<u64>(slack, strategy_.urgency + u64{1});
      }
    }
    std::ranges::sort(candidates_, {}, [](const Candidate& candidate) {
      return std::pair(candidate.key, candidate.position);
    });
  }

  std::optional<u8> previous_slot(Value value) const {
    const auto* found = std::ranges::find(previous_, value, &Forwarded::value);
    return found == previous_.end() ? std::nullopt : std::optional(found->slot);
  }

  // The instruction as it would stand in this group.
  Instruction resolved(u32 id) const {
    if (id == kPopId) return alu(hw::AluOp::Mov, code_[read_].results[0], {Operand(kPop)});
    Instruction instruction = code_[id];
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      Operand& operand = instruction.operands[i];
      if (!operand.is_value()) continue;
      if (read_ != kNone && operand.value() == code_[read_].results[0]) {
        operand.read(kPop);
        std::swap(operand, instruction.operands[0]);
      } else if (const auto slot = previous_slot(operand.value())) {
        operand.read(hw::AluSource::previous(*slot));
      }
    }
    if (instruction.kind == Kind::Lds) instruction.results.clear();
    return instruction;
  }

  bool add(Draft& draft, u32 id) const {
    const Instruction instruction = resolved(id);
    std::array<Home, 3> homes;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand operand = instruction.operands[i];
      if (operand.is_value()) homes[i] = channels_.home(operand.value());
    }
    const u8 channel =
        instruction.results.empty() ? kAnyChannel : channels_.of(instruction.results[0]);
    return draft.add(id, instruction, homes, channel);
  }

  bool readers_are_done(u32 position, const Draft& draft) const {
    return std::ranges::all_of(graph_.readers[position], [&](u32 reader) {
      return pressure_.is_done(reader) || draft.contains(reader);
    });
  }

  // The only user of an LDS read takes its result straight from the queue, if it can run now.
  void add_pop(Draft& draft) const {
    const Value value = code_[read_].results[0];
    const std::span<const u32> users = liveness_.uses.of(value);
    if (users.size() == 1 && waiting_[users[0]] == 1 && is_due(users[0]) &&
        readers_are_done(users[0], draft)) {
      const Instruction& user = code_[users[0]];
      const auto is_read = [&](size_t i) {
        return user.operands[i].is_value() && user.operands[i].value() == value;
      };
      if ((user.kind == Kind::Alu || (user.kind == Kind::Test && due_[step_] == 1)) &&
          !is_scarce(users[0]) &&
          (is_read(0) || (hw::info(user.op()).commutative() && is_read(1))) &&
          add(draft, users[0])) {
        return;
      }
    }
    add(draft, kPopId);
  }

  u32 due_members(const Draft& draft) const {
    return std::ranges::count_if(draft.members(), [&](const Draft::Member& member) {
      return member.id != kPopId && is_due(member.id);
    });
  }

  bool may_test(const Draft& draft) const {
    return due_members(draft) + 1 == due_[step_] &&
           std::ranges::none_of(draft.members(), [&](const Draft::Member& member) {
             return member.alu.is_lds() && !code_[member.id].results.empty();
           });
  }

  // Offers it the candidates that are due, or the others.
  void fill(Draft& draft, bool due) {
    u32 misses = 0;
    i32 growth = 0;
    for (const Draft::Member& member : draft.members()) {
      if (member.id != kPopId) growth += pressure_.growth(member.id);
    }
    // A second sweep is for those that waited for a reader to join.
    for (bool again = true; std::exchange(again, false);) {
      bool waited = false;
      for (const Candidate& candidate : candidates_) {
        const u32 position = candidate.position;
        if (draft.is_full() || misses > kMaxMisses) return;
        if (is_due(position) != due || draft.contains(position)) continue;
        const Kind kind = code_[position].kind;
        if (kind == Kind::Lds && read_ != kNone) continue;
        if (!readers_are_done(position, draft) || (kind == Kind::Test && !may_test(draft))) {
          waited = true;
          continue;
        }
        const i32 own_growth = pressure_.growth(position);
        if (own_growth > 0 && !(due && has_adopted_) &&
            !pressure_.allows(position, std::max(growth, 0) + own_growth)) {
          continue;
        }
        if (add(draft, position)) {
          growth += own_growth;
          again |= waited;
        } else if (!draft.members().empty()) {
          ++misses;
        }
      }
    }
  }

  Draft draft_group(bool spare_ports) {
    Draft draft(code_.isa(), pages_);
    if (read_ != kNone) add_pop(draft);
    rank_candidates(spare_ports);
    fill(draft, true);
    return draft;
  }

  // Whether most wavefronts will run what follows a test. Few pass a test of equality.
  bool is_likely(u32 test) const {
    const bool is_equality = code_[test].op() == hw::AluOp::PredSetEInt;
    return code_[test + 1].kind != Kind::If || !is_equality;
  }

  void issue_group() {
    collect_candidates();
    // The queue must be empty when a clause ends, so a read needs room for its pop too.
    const bool may_read = std::ranges::any_of(
        candidates_, [&](const Candidate& c) { return code_[c.position].kind == Kind::Lds; });
    if (read_ == kNone &&
        clause_size_ + kLargestGroup * (may_read ? 2 : 1) > hw::kMaxAluClauseSlots) {
      end_clause();
    }
    Draft draft = draft_group(false);
    if (!draft.is_full() && draft.ran_out_of_ports() && !previous_.empty()) {
      const Draft other = draft_group(true);
      if (other.members().size() > draft.members().size()) draft = other;
    }
    fill(draft, false);
    for (const Draft::Member& member : draft.members()) {
      if (member.id == kPopId || code_[member.id].kind != Kind::Test) continue;
      if (is_likely(member.id) && adopt_next_clause(draft.members())) return;
      has_tested_ = true;
    }
    if (!draft.members().empty()) return commit(draft);
    // Only the clause's constants can be in the way.
    if (clause_size_ == 0) throw InternalError("schedule: no instruction fits an empty group");
    end_clause();
  }

  // Gives the members their slots and their results their channels.
  void settle(std::span<Instruction> group, const Draft& draft) {
    u32 free_slots = 0xF;
    ir::ShortList<u32, hw::kSlots> order;
    for (u32 i = 0; i < group.size(); ++i) {
      const Draft::Member& member = draft.members()[i];
      if (!Draft::is_movable(member)) {
        free_slots &= ~slots_filled(member.alu.op, code_.isa(), member.slot);
      }
      order.push_back(i);
    }
    std::ranges::stable_sort(order, std::greater{}, [&](u32 i) {
      return group[i].results.empty() ? 0 : channels_.importance(group[i].results[0]);
    });
    for (const u32 i : order) {
      const Draft::Member& member = draft.members()[i];
      const bool in_trans = member.slot == hw::kTransSlot;
      u32 allowed = in_trans ? 0xF : slots_filled(member.alu.op, code_.isa(), member.slot);
      if (Draft::is_movable(member)) allowed = free_slots;
      if (member.channel != kAnyChannel) allowed = 1U << member.channel;
      auto channel = static_cast<u8>(std::countr_zero(allowed));
      for (const Value result : group[i].results) {
        channel = channels_.choose(result, allowed);
        channels_.define(result, channel);
      }
      if (Draft::is_movable(member)) free_slots &= ~(1U << channel);
      group[i].slot = in_trans ? hw::kTransSlot : channel;
    }
  }

  void commit(const Draft& draft) {
    const size_t first = scheduled_.size();
    for (const Draft::Member& member : draft.members()) scheduled_.push_back(resolved(member.id));
    const std::span group = std::span(scheduled_).subspan(first);
    if (read_ != kNone && draft.members()[0].id != kPopId) {
      channels_.define(code_[read_].results[0],
                       channels_.of(code_[read_].results[0]) % hw::kChannels);
    }
    settle(group, draft);
    std::ranges::sort(group, {}, &Instruction::slot);
    group[0].starts = clause_size_ == 0 ? Starts::Clause : Starts::Group;

    u32 filled = 0;
    previous_.clear();
    for (const Instruction& instruction : group) {
      filled |= slots_filled(instruction.op(), code_.isa(), instruction.slot);
      for (const Value result : instruction.results)
        previous_.push_back({result, instruction.slot});
    }
    // An instruction in t may need a NOP in the slot of its channel.
    const bool may_need_filler = filled >> hw::kTransSlot != 0 && filled != 0x1F;
    clause_size_ += std::popcount(filled) + (may_need_filler ? 1 : 0) +
                    divide_up(static_cast<u32>(draft.sources().literals.size()), 2);
    pages_ = draft.sources().pages;

    const u32 popped = std::exchange(read_, kNone);
    if (popped != kNone) {
      retire(popped);
      release_successors(popped);
    }
    for (const Draft::Member& member : draft.members()) {
      if (member.id == kPopId) continue;
      ready_[member.id / 64] &= ~(u64{1} << member.id % 64);
      --due_[graph_.deadline[member.id]];
      if (member.alu.is_lds() && !code_[member.id].results.empty()) {
        read_ = member.id;
      } else {
        retire(member.id);
        release_successors(member.id);
      }
    }
  }

  Code& code_;
  const Strategy strategy_;
  const u32 width_;
  const Liveness liveness_;
  const Structure& structure_;
  Dependences graph_;
  Pressure pressure_;
  Channels channels_;

  std::vector<u32> waiting_;  // by position: predecessors that are not scheduled
  std::vector<u64> ready_;    // a bit for each position
  std::vector<u32> due_;      // by step: how many instructions it still waits for
  std::vector<Candidate> candidates_;
  std::vector<Value> dead_;
  std::vector<Instruction> scheduled_;

  u32 step_ = 0;
  u32 region_ = 0;
  u32 next_loop_ = 0;
  u32 reach_ = 0;
  bool has_adopted_ = false;  // this and the next: in this step
  bool has_tested_ = false;

  u32 clause_size_ = 0;
  Pages pages_;
  ir::ShortList<Forwarded, hw::kSlots> previous_;  // PV and PS
  u32 read_ = kNone;  // the LDS read of the previous group, whose result the next one must take
};

}  // namespace

bool schedule(Code& code, Strategy strategy) { return Scheduler(code, strategy).run(); }

}  // namespace r600cl::backend::machine
