#include "simulator/shader/plan/value_graph.h"

#include <algorithm>

namespace r600cl::sim {

void ValueGraph::start_alu_group(u32 alu_group) {
  alu_group_ = alu_group;
  first_of_alu_group_ = nodes_.size();
}

Value ValueGraph::add(Node node) {
  node.alu_group = alu_group_;
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

Value ValueGraph::stored(Place place) {
  const auto [entry, is_new] = stored_.try_emplace(place);
  if (is_new) entry->second = add({.place = place});
  return entry->second;
}

bool ValueGraph::is_row(Value value) const {
  return !nodes_[value].code && !is_constant(*nodes_[value].place);
}

Value ValueGraph::compute(MicroOpcode code, std::initializer_list<Value> operands, u8 detail) {
  for (Value value = first_of_alu_group_; value < nodes_.size(); ++value) {
    const Node& node = nodes_[value];
    if (node.code == code && node.detail == detail && !node.place &&
        std::ranges::equal(node.operands, operands)) {
      return value;
    }
  }
  return observe(code, operands, detail);
}

Value ValueGraph::observe(MicroOpcode code, std::initializer_list<Value> operands, u8 detail) {
  return add({.code = code, .detail = detail, .operands = operands});
}

Value ValueGraph::perform(MicroOpcode code, std::initializer_list<Value> operands, u8 detail) {
  return add({.code = code, .detail = detail, .operands = operands, .needed = true});
}

void ValueGraph::copy_to(Place row, Value value) {
  add({.code = value_of(hw::AluOp::Mov), .operands = {value}, .place = row, .needed = true});
}

void ValueGraph::find_needed() {
  for (Value value = nodes_.size(); value-- > 0;) {
    if (!nodes_[value].needed) continue;
    for (const Value operand : nodes_[value].operands) {
      nodes_[operand].needed = true;
      nodes_[operand].last_reader = std::max(nodes_[operand].last_reader, value);
    }
  }
}

// A value can be computed in its row if nothing after it reads what the row held before.
void ValueGraph::place_commits() {
  for (const auto& [row, value] : commits_) nodes_[value].needed = true;
  find_needed();
  for (const auto& [row, value] : commits_) {
    const auto old = stored_.find(row);
    if (!nodes_[value].place &&
        (old == stored_.end() || nodes_[old->second].last_reader <= value)) {
      nodes_[value].place = row;
    } else {
      copy_to(row, value);
      nodes_[value].last_reader = nodes_.size() - 1;
    }
  }
}

std::vector<MicroOp> ValueGraph::emit() {
  place_commits();
  std::vector<MicroOp> micro_ops;
  std::vector<bool> holds_temporary(nodes_.size());
  const auto release = [&](Value value, Value now) {
    if (holds_temporary[value] && nodes_[value].last_reader <= now) {
      holds_temporary[value] = false;
      layout_.free_temporary(*nodes_[value].place);
    }
  };
  for (Value value = 0; value < nodes_.size(); ++value) {
    Node& node = nodes_[value];
    if (!node.code || !node.needed) continue;
    MicroOp op{.code = *node.code,
               .detail = node.detail,
               .alu_group = node.alu_group,
               .lasts = node.place.has_value()};
    for (size_t i = 0; i < node.operands.size(); ++i) {
      op.operand[i] = *nodes_[node.operands[i]].place;

      // A lane's result depends on that lane's operands alone, so it may take their place.
      release(node.operands[i], value);
    }
    if (!node.place) {
      node.place = layout_.take_temporary();
      holds_temporary[value] = true;
    }
    op.result = *node.place;
    release(value, value);
    micro_ops.push_back(op);
  }
  return micro_ops;
}

}  // namespace r600cl::sim
