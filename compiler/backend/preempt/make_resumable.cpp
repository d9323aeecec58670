// Coroutine transformation: the kernel suspends itself when its quantum is over, and resumes there.
//
// The hardware can neither end a work-item early nor jump into a loop. So each work-item has a
// state: running, stopped, or seeking the checkpoint at which it was suspended. One that is not
// running passes through the control flow and does nothing:
//
//   A;                   if (running) A; else if (seeking) load what A left live;
//   loop {               if (running or seeking this loop) {
//     B;           =>      loop { B; break if done or out of time }
//     break if done        if (not done) { save what is live; stop }
//   }                    }
//   C;                   if (running) C;
//
// A seeker takes the arm of an if that holds its checkpoint, and leaves any loop that does not hold
// it at the first break. It reloads each value just before the first node with a checkpoint that
// follows the value's definition. So the value stays invariant in the loops after that, and live
// ranges hardly change. Reloading what was not saved does no harm, as it is dead at the checkpoint.
//
// A resumed work-item finishes an iteration before it reads the clock again, so each dispatch gets
// on.
#include <algorithm>

#include "compiler/backend/analysis/divergence.h"
#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/preempt/checkpoints.h"
#include "compiler/backend/preempt/deadline.h"
#include "compiler/backend/preempt/drain.h"
#include "compiler/backend/preempt/live_values.h"
#include "compiler/backend/preempt/passes.h"
#include "compiler/backend/preempt/save_area.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Builder;
using ir::IfBuilder;
using ir::literal;
using ir::Operand;

// Any other state is the number of the checkpoint that is sought. Stopped lies beyond them all.
constexpr Operand kRunning = ir::kFalse;
constexpr Operand kStopped = ir::kTrue;

// So little arithmetic is cheaper to run in vain than to branch around.
constexpr size_t kMaxUnguarded = 48;

bool may_run_unguarded(const ir::Region& nodes) {
  return std::ranges::all_of(nodes, [](const ir::Node& node) {
    const auto* block = std::get_if<ir::Block>(&node);
    return block != nullptr && block->instructions.size() <= kMaxUnguarded &&
           std::ranges::all_of(block->instructions, ir::is_arithmetic);
  });
}

// Builds the kernel's body anew, so that work-items in any state can pass through it.
class CoroutineBuilder {
 public:
  CoroutineBuilder(ir::Function& function, const Checkpoints& checkpoints, const SaveArea& area,
                   const Deadline& deadline, LiveValues& values, bool drains)
      : function_(function),
        checkpoints_(checkpoints),
        area_(area),
        deadline_(deadline),
        values_(values),
        drains_(drains) {}

  void run(ir::Region& source, const Builder& b, Operand first_state) {
    state_ = first_state;
    transform(source, b, {});
  }

 private:
  // What is known of the work-items that enter a region.
  struct Entry {
    std::optional<u32> last_in_loop;  // the last checkpoint, if this is a loop's body
    bool all_seek_here = false;       // none is stopped, or seeks a checkpoint elsewhere
  };

  // ---- Regions

  // `pending` holds the values of this region that no seeker has yet had a chance to reload.
  void transform(ir::Region& source, const Builder& b, const Entry& entry) {
    LiveValues::Rows outer_rows = values_.rows();
    std::vector<u32> pending;
    const bool has_one_span = std::ranges::count_if(source, [&](const ir::Node& node) {
                                return checkpoints_.find(node) != nullptr;
                              }) == 1;
    ir::Region plain;
    for (ir::Node& node : source) {
      if (const Checkpoints::Span* span = checkpoints_.find(node)) {
        enter(node, std::exchange(plain, {}), b, pending);
        // Those that are left all seek this node's own checkpoint, and have found it.
        if (entry.all_seek_here && has_one_span && span->own == span->last) state_ = kRunning;
        transform(node, *span, b, pending);
      } else if (auto* exit = std::get_if<ir::Break>(&node)) {
        guard(std::exchange(plain, {}), b, checkpoints_.live_before(node), pending);
        ir::for_each_own_operand(node, [&](Operand& operand) { values_.rename(operand); });
        steer(exit->condition, b, {SetGtUint, {state_, literal(entry.last_in_loop.value_or(0))}});
        b.region().emplace_back(std::move(*exit));
        break_states_.back().push_back(state_);
      } else {
        ir::append(plain, std::move(node));
      }
    }
    guard(std::move(plain), b, checkpoints_.live_at_end(source), pending);
    values_.restore(std::move(outer_rows));
  }

  // Makes the work-items that are not running obey the other condition.
  void steer(ir::Condition& condition, const Builder& b, const ir::Condition& other) const {
    if (state_ == kRunning) return;
    condition = ir::where_set(b.select(state_, b.test(other), b.test(condition)));
  }

  // Appends nodes without checkpoints, if all work-items may run them. Otherwise they stay.
  void admit(ir::Region& nodes, const Builder& b, std::vector<u32>& pending) {
    ir::for_each_operand(nodes, [&](Operand& operand) { values_.rename(operand); });
    const bool runs_always = state_ == kRunning || may_run_unguarded(nodes);
    if (drains_) double_barriers(nodes);
    for (const ir::Node& node : nodes) {
      const auto* block = std::get_if<ir::Block>(&node);
      if (runs_always && block != nullptr) values_.note_recomputed(*block);
      if (const auto* loop = std::get_if<ir::Loop>(&node)) {
        for (const ir::Value result : loop->results) pending.push_back(result.id);
        continue;
      }
      ir::for_each_own_result(node, [&](ir::Value value) {
        if (values_.needs_saving(value)) pending.push_back(value.id);
      });
    }
    if (runs_always) ir::append(b.region(), std::exchange(nodes, {}));
  }

  // Runs the nodes in the work-items that are running.
  void guard(ir::Region nodes, const Builder& b, const LiveSet& live, std::vector<u32>& pending) {
    const size_t earlier = pending.size();
    admit(nodes, b, pending);
    if (nodes.empty()) return;
    IfBuilder running(b, ir::where_clear(state_));
    running.then().region() = std::move(nodes);
    for (const u32 id : std::span(pending).subspan(earlier)) {
      if (live.contains(id)) values_.set_name(id, running.join(values_.current(id)));
    }
    running.close();
  }

  // The same before a node with checkpoints, where the seekers reload the pending values.
  void enter(ir::Node& node, ir::Region nodes, const Builder& b, std::vector<u32>& pending) {
    admit(nodes, b, pending);
    if (const ir::Barrier* vote = vote_of(node); vote != nullptr && vote->reads_clock) {
      const Builder before(function_, nodes);
      IfBuilder late(before, deadline_.has_passed(before));
      area_.announce_suspension(late.then());
      late.close();
    }
    const LiveSet& live = checkpoints_.live_before(node);
    std::vector<u32> ids;
    std::vector<Operand> computed;
    for (const u32 id : std::exchange(pending, {})) {
      if (!live.contains(id)) continue;
      ids.push_back(id);
      computed.push_back(values_.current(id));
    }
    const size_t named = ids.size();
    auto* loop = std::get_if<ir::Loop>(&node);
    for (size_t i = 0; loop != nullptr && i < loop->phis.size(); ++i) {
      ids.push_back(loop->phis[i].result.id);
      values_.rename(computed.emplace_back(loop->phis[i].initial));
    }
    const u32 own = checkpoints_.find(node)->own;
    if (ids.empty() && nodes.empty()) return arrive(own, b);

    // Without code of its own, the running side is best left to the else.
    const bool is_bare = nodes.empty();
    IfBuilder site(b, is_bare ? ir::where_set(state_) : ir::where_clear(state_));
    const auto join = [&](Operand running, Operand other) {
      return is_bare ? site.join(other, running) : site.join(running, other);
    };
    if (!is_bare) site.then().region() = std::move(nodes);
    const Builder other = is_bare ? site.then() : site.otherwise();
    const std::vector<Operand> loaded =
        values_.reload(other, {SetNeInt, {state_, kStopped}}, ids, live);
    for (size_t i = 0; i < ids.size(); ++i) {
      const Operand joined = join(computed[i], loaded[i]);
      if (i < named) {
        values_.set_name(ids[i], joined);
      } else {
        loop->phis[i - named].initial = joined;
      }
    }
    if (own != 0) {
      const Operand before = state_;
      arrive(own, other);
      state_ = join(before, state_);
    }
    site.close();
  }

  // Those that seek this checkpoint start to run.
  void arrive(u32 checkpoint, const Builder& b) {
    if (checkpoint == 0) return;
    state_ = b.select(b.bit_xor(state_, literal(checkpoint)), state_, kRunning);
  }

  // ---- Nodes with checkpoints

  void transform(ir::Node& node, const Checkpoints::Span& span, const Builder& b,
                 std::vector<u32>& pending) {
    const LiveSet& live = checkpoints_.live_before(node);
    if (vote_of(node) != nullptr) return vote(span.own, live, b);

    auto* loop = std::get_if<ir::Loop>(&node);
    const bool is_innermost = span.own == span.last;
    // Those that seek elsewhere must stay out of a loop that has no guards inside. Where barriers
    // may diverge, they must also stay out of votes that the rest of their wavefront misses.
    const bool is_closed = is_innermost || (drains_ && ir::contains<ir::Barrier>(node));
    const Operand outside = state_;
    std::optional<IfBuilder> gate;
    if (is_closed && state_ != kRunning) gate.emplace(b, seeks_up_to(span.last));
    if (is_innermost) state_ = kRunning;

    const Builder inside = gate ? gate->then() : b;
    const size_t first_result = pending.size();
    if (loop != nullptr) {
      for (const ir::Value result : loop->results) pending.push_back(result.id);
      transform(*loop, span, live, inside);
    } else {
      ir::for_each_own_result(node, [&](ir::Value result) { pending.push_back(result.id); });
      transform(std::get<ir::If>(node), span, inside);
    }
    if (!gate) return;
    for (const u32 id : std::span(pending).subspan(first_result))
      values_.set_name(id, gate->join(values_.current(id)));
    state_ = gate->join(state_, outside);
    gate->close();
  }

  // No work-item seeks a checkpoint that it has passed, and the running count as zero.
  ir::Condition seeks_up_to(u32 checkpoint) const {
    return {SetGeUint, {literal(checkpoint), state_}};
  }

  // The second barrier keeps later announcements from those that are still reading.
  void vote(u32 checkpoint, const LiveSet& live, const Builder& b) {
    b.emit(ir::Barrier{}, {});
    IfBuilder late(b, deadline_.may_have_passed(b));
    const Builder cold = late.then();
    IfBuilder stops(cold, ir::where_set(cold.select(state_, ir::kFalse, area_.is_announced(cold))));
    area_.store_resume_point(stops.then(), checkpoint);
    values_.save(stops.then(), live);
    const Operand after = stops.join(kStopped, state_);
    stops.close();
    state_ = late.join(after, state_);
    late.close();
    b.emit(ir::Barrier{}, {});
  }

  void transform(ir::If& source, const Checkpoints::Span& span, const Builder& b) {
    ir::If branch{.condition = source.condition, .phis = source.phis};
    for (Operand& operand : branch.condition.operands) values_.rename(operand);
    steer(branch.condition, b, seeks_up_to(span.last_of_then));

    const Operand before = state_;
    if (!checkpoints_.any_in(source.then_region)) state_ = kRunning;
    transform(source.then_region, {function_, branch.then_region}, {.all_seek_here = true});
    const Operand after_then = std::exchange(state_, before);
    transform(source.else_region, {function_, branch.else_region}, {});
    for (ir::If::Phi& phi : branch.phis) {
      values_.rename(phi.then_value);
      values_.rename(phi.else_value);
    }
    branch.phis.push_back({function_.new_value(), after_then, state_});
    state_ = branch.phis.back().result;
    b.region().emplace_back(std::move(branch));
  }

  void transform(ir::Loop& source, const Checkpoints::Span& span, const LiveSet& live,
                 const Builder& b) {
    // The phis have rows already, but are reloaded only before the loop.
    ir::Loop loop{.phis = source.phis, .results = source.results};
    const size_t carried = loop.phis.size();
    const bool carries_state = state_ != kRunning;
    if (carries_state) {
      loop.phis.push_back({function_.new_value(), state_, {}});
      state_ = loop.phis.back().result;
    }
    break_states_.emplace_back();
    const Builder body(function_, loop.body);
    transform(source.body, body, {.last_in_loop = span.last});
    for (ir::Loop::Phi& phi : std::span(loop.phis).first(carried)) values_.rename(phi.next);

    const bool ends_in_break =
        !loop.body.empty() && std::holds_alternative<ir::Break>(loop.body.back());
    if (!ends_in_break && (span.own != 0 || breaks_of(loop).empty())) {
      loop.body.emplace_back(
          ir::Break{ir::where_set(state_), std::vector<Operand>(loop.results.size())});
      break_states_.back().push_back(state_);
    }
    if (carries_state) {
      loop.phis.back().next = state_;
      const std::vector<ir::Break*> exits = breaks_of(loop);
      for (size_t i = 0; i < exits.size(); ++i) exits[i]->values.push_back(break_states_.back()[i]);
      state_ = loop.results.emplace_back(function_.new_value());
    }
    break_states_.pop_back();
    if (span.own == 0) {
      b.region().emplace_back(std::move(loop));
    } else {
      watch_clock(std::move(loop), carried, span.own, live, b);
    }
  }

  // Makes the break at the loop's end serve for the deadline too.
  void watch_clock(ir::Loop loop, size_t carried, u32 checkpoint, const LiveSet& live,
                   const Builder& b) {
    ir::Break last = std::get<ir::Break>(std::move(loop.body.back()));
    loop.body.pop_back();
    const Builder body(function_, loop.body);
    const auto& [compare, operands] = last.condition;
    const bool tests_bits = compare == SetNeInt && operands[1] == ir::kFalse;
    const Operand is_done = tests_bits ? operands[0] : body.test(last.condition);
    last.condition = ir::where_set(body.bit_or(is_done, body.test(deadline_.has_passed(body))));

    const std::vector<ir::Break*> others = breaks_of(loop);
    const auto give = [&](Operand at_last, Operand at_others) -> Operand {
      const auto same = std::ranges::find(last.values, at_last);
      if (same != last.values.end() && (at_others.is_undefined() || others.empty()))
        return loop.results[same - last.values.begin()];
      for (ir::Break* other : others) other->values.push_back(at_others);
      last.values.push_back(at_last);
      return loop.results.emplace_back(function_.new_value());
    };
    std::map<u32, Operand> next;
    for (const ir::Loop::Phi& phi : std::span(loop.phis).first(carried))
      next[phi.result.id] = give(phi.next, ir::kUndefined);
    const Operand has_ended = give(is_done, ir::kTrue);
    loop.body.emplace_back(std::move(last));
    b.region().emplace_back(std::move(loop));

    IfBuilder stops(b, ir::where_clear(has_ended));
    area_.store_resume_point(stops.then(), checkpoint);
    values_.save(stops.then(), live, next);
    area_.announce_suspension(stops.then());
    state_ = stops.join(kStopped, state_);
    stops.close();
  }

  ir::Function& function_;
  const Checkpoints& checkpoints_;
  const SaveArea& area_;
  const Deadline& deadline_;
  LiveValues& values_;
  const bool drains_;
  Operand state_;
  std::vector<std::vector<Operand>> break_states_;  // of each loop around here
};

// Moves all the inputs from the function's body to the builder's region.
ir::Ids take_inputs(ir::Function& function, const Builder& b) {
  ir::Ids ids;
  ir::prepend(function, [&](const Builder&, const ir::Ids& found) { ids = found; });
  std::erase_if(std::get<ir::Block>(function.body.front()).instructions,
                [&](const ir::Instruction& instruction) {
                  if (instruction.is<ir::Input>()) b.append(instruction);
                  return instruction.is<ir::Input>();
                });
  return ids;
}

// Gives the work-item's first state. One that resumes, and was not suspended, has ended before.
Operand append_prologue(const Builder& b, const SaveArea& area, const Control& control) {
  IfBuilder resumes(b, ir::where_set(control.resumes));
  IfBuilder runs(resumes.then(), ir::where_set(area.may_run(resumes.then())));
  if (b.function().saves_local_memory) area.restore_local_memory(runs.then());
  const Operand point = area.take_resume_point(runs.then());
  const Operand resumed = runs.join(runs.then().select(point, point, kStopped), kStopped);
  runs.close();
  const Operand state = resumes.join(resumed, kRunning);
  resumes.close();
  return state;
}

void append_epilogue(const Builder& b, const SaveArea& area, const Deadline& deadline,
                     bool drains) {
  if (drains) {
    area.mark_ended(b);
    append_drain(b, [&](const Builder& body) { return area.any_running(body); });
  }
  if (!b.function().saves_local_memory) return;
  IfBuilder late(b, deadline.may_have_passed(b));
  IfBuilder announced(late.then(), ir::where_set(area.is_announced(late.then())));
  area.save_local_memory(announced.then());
  announced.close();
  late.close();
}

}  // namespace

void make_resumable(ir::Function& function, const hw::Chip& chip, u32 control_dword) {
  const bool has_votes = ir::contains<ir::Barrier>(function.body);
  const bool drains = first_divergent_barrier(function) != nullptr;
  function.saves_local_memory =
      ir::contains<ir::Lds>(function.body) && std::ranges::any_of(function.body, ir::has_long_loop);

  ir::Region result;
  const Builder b(function, result);
  const Control control(control_dword);
  const SaveArea area(b, take_inputs(function, b), chip, control);
  LiveValues values(area);
  values.note_recomputed(std::get<ir::Block>(result.front()));
  const Operand first_state = append_prologue(b, area, control);
  const Deadline deadline(b, control.quantum, has_votes);

  const Checkpoints checkpoints(function.body);
  CoroutineBuilder(function, checkpoints, area, deadline, values, drains)
      .run(function.body, b, first_state);
  append_epilogue(b, area, deadline, drains);

  function.saved_bytes = values.saved_bytes();
  ir::for_each_operand(result, [&](Operand& operand) {
    if (operand == area.saved_bytes()) operand = literal(function.saved_bytes);
  });
  function.body = std::move(result);
  function.is_preemptible = true;
}

}  // namespace r600cl::backend
