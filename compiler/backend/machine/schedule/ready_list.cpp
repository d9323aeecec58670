#include "compiler/backend/machine/schedule/ready_list.h"

#include <algorithm>
#include <bit>

namespace r600cl::backend::machine {
namespace {

constexpr size_t kMaxCandidates = 96;

}  // namespace

ReadyList::ReadyList(const Code& code, const Structure& structure, Dependences& graph,
                     const Pressure& pressure)
    : code_(code),
      structure_(structure),
      graph_(graph),
      pressure_(pressure),
      waiting_(graph.predecessor_count),
      ready_(code.size() / 64 + 1),
      due_(graph.steps.size()) {
  for (u32 position = 0; position < code.size(); ++position) {
    if (!code[position].in_alu_group()) continue;
    ++due_[graph.deadline[position]];
    if (waiting_[position] == 0) add(position);
  }
}

void ReadyList::start_step(u32 step) {
  step_ = step;
  has_hoisted_ = false;
  const u32 here = step == 0 ? 0 : graph_.steps[step - 1].end;
  if (here < code_.size() && !code_[here].is_control()) region_ = structure_.region_at(here);
  next_loop_ = std::max(next_loop_, here);
  while (next_loop_ < code_.size() && code_[next_loop_].kind != Kind::Loop) ++next_loop_;
  reach_ = std::min(next_loop_, structure_[region_].end);
}

bool ReadyList::may_run_here(u32 position) const {
  const Instruction& instruction = code_[position];
  if (is_due(position) || position == pressure_.front()) return true;
  if (instruction.kind == Kind::SetPredicate) return false;
  if (instruction.kind == Kind::Lds) return instruction.results.empty();
  const auto clobbers = [&](Value result) -> bool { return graph_.clobbers_other_path[result.id]; };
  return std::ranges::none_of(instruction.results, clobbers) ||
         structure_.region_at(position) == region_;
}

void ReadyList::collect(std::vector<Candidate>& candidates) const {
  candidates.clear();
  const u32 front = pressure_.front();
  const u32 end = std::min(reach_, front + kWindow);
  const size_t most = has_hoisted_ ? kWindow : kMaxCandidates;  // hoisted work may stand last
  for (u32 word = front / 64; word * 64 < end && candidates.size() < most; ++word) {
    for (u64 bits = ready_[word]; bits != 0; bits &= bits - 1) {
      const u32 position = word * 64 + std::countr_zero(bits);
      if (position < end && may_run_here(position)) candidates.push_back({.position = position});
    }
  }
}

void ReadyList::hoist(u32 step) {
  for (const u32 position : graph_.work[step]) graph_.deadline[position] = step_;
  due_[step_] += std::exchange(due_[step], 0);
  has_hoisted_ = true;
}

void ReadyList::remove(u32 position) {
  ready_[position / 64] &= ~(u64{1} << position % 64);
  --due_[graph_.deadline[position]];
}

void ReadyList::release_successors(u32 position) {
  for (const u32 successor : graph_.successors[position]) {
    if (--waiting_[successor] == 0 && code_[successor].in_alu_group()) add(successor);
  }
}

}  // namespace r600cl::backend::machine
