#include "compiler/backend/machine/schedule/hoist.h"

#include <algorithm>

namespace r600cl::backend::machine {
namespace {

constexpr u32 kMaxStepsAhead = 3;
constexpr u32 kMaxHoistedAluGroups = 3;
// Wavefronts that skip a branch may pay this many ALU groups to spare the others a clause.
constexpr u32 kMaxTestDelay = 2;

// Whether that step needs an ALU clause before it, or a POP in its place, even with no work.
bool has_clause_anyway(const Code& code, std::span<const Step> steps, u32 step) {
  if (steps[step].begin == code.size()) return true;
  const Kind kind = code[after_phi_sources(code, steps[step].begin)].kind;
  return kind == Kind::Barrier || kind == Kind::Indexed || kind == Kind::Else ||
         kind == Kind::EndIf ||
         (kind == Kind::Fetch && code[steps[step - 1].begin].kind == Kind::Store);
}

// The step whose work would form the next ALU clause, if that clause is short and near enough.
std::optional<u32> next_short_clause(const SchedulerState& state) {
  const ReadyList& ready = state.ready;
  const std::span<const Step> steps = state.graph.steps;
  u32 next = ready.step() + 1;
  while (next < steps.size() && next < ready.step() + kMaxStepsAhead && ready.due_count(next) == 0)
    ++next;
  if (next >= steps.size() || ready.due_count(next) == 0 ||
      ready.due_count(next) > kMaxHoistedAluGroups * state.code.chip->alu_slots() ||
      has_clause_anyway(state.code, steps, next)) {
    return std::nullopt;
  }
  const u32 begin = steps[next].begin;
  if (begin > ready.reach() || begin - state.pressure.front() > kWindow) return std::nullopt;
  return next;
}

// Whether all the work of step `next` can run before the step in hand. Pressure notes a refusal.
bool can_hoist(SchedulerState& state, u32 next, std::span<const AluGroupBuilder::Member> members) {
  const Code& code = state.code;
  const Dependences& graph = state.graph;
  Pressure& pressure = state.pressure;
  std::vector<u32> earlier;  // than the instruction in hand, and not yet scheduled
  for (const AluGroupBuilder::Member& member : members) {
    if (!is_pop(member.id)) earlier.push_back(member.id);
  }
  if (!members.empty() && !state.lds.empty()) earlier.push_back(state.lds.position());
  const size_t issued = earlier.size();
  const auto is_earlier = [&](u32 position) { return std::ranges::count(earlier, position) != 0; };
  const auto has_its_operands = [&](u32 position) {
    u32 waiting = state.ready.unscheduled_predecessors(position);
    for (const u32 other : earlier) waiting -= graph.edges_between(other, position);
    return waiting == 0;
  };
  const auto may_overwrite = [&](u32 position) {
    return std::ranges::all_of(graph.readers[position], [&](u32 reader) {
      return pressure.is_done(reader) ||
             (is_earlier(reader) && code[reader].kind != Kind::SetPredicate);
    });
  };

  i32 growth = 0;
  for (const u32 position : graph.work[next]) {
    if (pressure.is_done(position)) continue;
    if (!may_overwrite(position)) return false;
    if (is_earlier(position)) continue;
    if (code[position].kind != Kind::Alu || !has_its_operands(position) ||
        !state.ready.may_run_here(position)) {
      return false;
    }
    const bool delays_branch = !members.empty() && graph.height[position] > kMaxTestDelay;
    growth += std::max(pressure.growth(position), 0);
    if (delays_branch || !pressure.allows(position, growth)) return false;
    earlier.push_back(position);
  }
  return earlier.size() != issued;
}

}  // namespace

bool try_hoisting(SchedulerState& state, std::span<const AluGroupBuilder::Member> members) {
  if (state.ready.has_hoisted()) return false;
  const std::optional<u32> next = next_short_clause(state);
  if (!next || !can_hoist(state, *next, members)) return false;
  state.ready.hoist(*next);
  return true;
}

}  // namespace r600cl::backend::machine
