#include "compiler/backend/preempt/checkpoints.h"

#include <algorithm>

#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"

namespace r600cl::backend {
namespace {

bool is_vote(const ir::Instruction& instruction) {
  const auto* barrier = instruction.as<ir::Barrier>();
  return barrier != nullptr && barrier->votes;
}

void use(LiveSet& live, ir::Operand operand) {
  if (operand.is_value()) live.insert(operand.bits);
}

// Backwards over nodes whose insides do not matter.
void step_over_whole(std::span<const ir::Node> nodes, LiveSet& live) {
  for (const ir::Node& node : nodes) {
    ir::for_each_own_operand(node, [&](ir::Operand operand) { use(live, operand); });
    ir::for_each_child(node, [&](const ir::Region& child) {
      ir::for_each_operand(child, [&](ir::Operand operand) { use(live, operand); });
    });
  }
  const auto define = [&](const ir::Node& node) {
    ir::for_each_own_result(node, [&](ir::Value value) { live.erase(value.id); });
  };
  for (const ir::Node& node : nodes) {
    define(node);
    ir::for_each_child(node, [&](const ir::Region& child) { ir::for_each_node(child, define); });
  }
}

}  // namespace

const ir::Barrier* vote_of(const ir::Node& node) {
  const auto* block = std::get_if<ir::Block>(&node);
  if (block == nullptr || block->instructions.empty() || !is_vote(block->instructions[0]))
    return nullptr;
  return block->instructions[0].as<ir::Barrier>();
}

Checkpoints::Checkpoints(ir::Region& body) {
  number(body);
  find_live(body, {}, {});
}

const Checkpoints::Span* Checkpoints::find(const ir::Node& node) const {
  const auto found = spans_.find(&node);
  return found != spans_.end() ? &found->second : nullptr;
}

bool Checkpoints::any_in(const ir::Region& region) const {
  return std::ranges::any_of(region, [&](const ir::Node& node) { return spans_.contains(&node); });
}

void Checkpoints::number(ir::Region& region) {
  ir::split_blocks(region, is_vote, is_vote);
  for (ir::Node& node : region) {
    Span span{.first = count_ + 1};
    auto* loop = std::get_if<ir::Loop>(&node);
    if (vote_of(node) != nullptr ||
        (loop != nullptr && !loop->is_short && !ir::contains<ir::Barrier>(node))) {
      span.own = ++count_;
    }
    if (loop != nullptr) number(loop->body);
    if (auto* branch = std::get_if<ir::If>(&node)) {
      number(branch->then_region);
      span.last_of_then = count_;
      number(branch->else_region);
    }
    span.last = count_;
    if (span.last >= span.first) spans_[&node] = span;
  }
}

LiveSet Checkpoints::find_live(const ir::Region& region, LiveSet live, const LiveSet& after_loop) {
  at_end_[&region] = live;
  for (const ir::Node& node : std::views::reverse(region)) {
    const bool is_break = std::holds_alternative<ir::Break>(node);
    if (is_break) live.insert(after_loop.begin(), after_loop.end());
    if (!spans_.contains(&node)) {
      step_over_whole({&node, 1}, live);
    } else if (const auto* branch = std::get_if<ir::If>(&node)) {
      step_over(*branch, live);
    } else if (const auto* loop = std::get_if<ir::Loop>(&node)) {
      step_over(*loop, live);
    }
    if (is_break || spans_.contains(&node)) before_[&node] = live;
    if (const auto* loop = std::get_if<ir::Loop>(&node)) {
      for (const ir::Loop::Phi& phi : loop->phis) use(live, phi.initial);
    }
  }
  return live;
}

void Checkpoints::step_over(const ir::If& branch, LiveSet& live) {
  for (const ir::If::Phi& phi : branch.phis) live.erase(phi.result.id);
  LiveSet other = live;
  for (const ir::If::Phi& phi : branch.phis) {
    use(live, phi.then_value);
    use(other, phi.else_value);
  }
  live = find_live(branch.then_region, std::move(live), {});
  live.merge(find_live(branch.else_region, std::move(other), {}));
  for (const ir::Operand operand : branch.condition.operands) use(live, operand);
}

// What the loop reads from outside is live all through it.
void Checkpoints::step_over(const ir::Loop& loop, LiveSet& live) {
  for (const ir::Value result : loop.results) live.erase(result.id);
  const LiveSet after = live;
  for (const ir::Loop::Phi& phi : loop.phis) use(live, phi.next);
  step_over_whole(loop.body, live);
  for (const ir::Loop::Phi& phi : loop.phis) live.erase(phi.result.id);
  LiveSet at_end = live;
  for (const ir::Loop::Phi& phi : loop.phis) use(at_end, phi.next);
  find_live(loop.body, std::move(at_end), after);
}

}  // namespace r600cl::backend
