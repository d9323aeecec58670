#include "compiler/backend/tune/coarsen/index_values.h"

#include <unordered_set>

#include "compiler/backend/ir/walk.h"

namespace r600cl::backend::tune {
namespace {

using ir::Operand;

// A hash ends in a test too, but what lies this many operations before it is data.
constexpr u32 kMaxDepth = 24;

bool is_integer(hw::AluOp op) { return hw::info(op).source != hw::AluType::Float; }

}  // namespace

IndexValues::IndexValues(const ir::Function& function)
    : sources_(function.value_count),
      is_opaque_(function.value_count),
      is_index_(function.value_count) {
  std::vector<Operand> roots;
  ir::for_each_node(function.body, [&](const ir::Node& node) { note(node, roots); });
  trace(std::move(roots), [&](Operand operand) {
    if (operand.is_constant()) dwords_.insert(operand.bits);
    if (operand.is_value()) is_index_[operand.bits] = true;
  });
}

bool IndexValues::follows_from_ids(const ir::Condition& condition) const {
  bool follows = is_integer(condition.compare);
  trace({condition.operands.begin(), condition.operands.end()}, [&](Operand operand) {
    follows = follows && !(operand.is_value() && is_opaque_[operand.bits]);
  });
  return follows;
}

void IndexValues::note(const ir::Instruction& instruction, std::vector<Operand>& roots) {
  const ir::Operands& in = instruction.operands;
  const auto* alu = instruction.as<ir::Alu>();
  if (ir::access_of(instruction) != nullptr) roots.push_back(in[0]);
  if (instruction.is<ir::Divide>()) roots.push_back(in[1]);
  if (alu != nullptr && alu->op == hw::AluOp::CndEInt) roots.push_back(in[0]);
  if (instruction.is<ir::Divide>() || (alu != nullptr && is_integer(alu->op))) {
    sources_[instruction.results[0].id].assign(in.begin(), in.end());
  } else if (!instruction.is<ir::Input>()) {
    for (const ir::Value result : instruction.results) is_opaque_[result.id] = true;
  }
}

void IndexValues::note(const ir::Node& node, std::vector<Operand>& roots) {
  const auto note_test = [&](const ir::Condition& test) {
    if (is_integer(test.compare))
      roots.insert(roots.end(), test.operands.begin(), test.operands.end());
  };
  if (const auto* block = std::get_if<ir::Block>(&node)) {
    for (const ir::Instruction& instruction : block->instructions) note(instruction, roots);
  } else if (const auto* branch = std::get_if<ir::If>(&node)) {
    note_test(branch->condition);
    for (const ir::If::Phi& phi : branch->phis)
      sources_[phi.result.id] = {phi.then_value, phi.else_value};
  } else if (const auto* loop = std::get_if<ir::Loop>(&node)) {
    for (const ir::Loop::Phi& phi : loop->phis) sources_[phi.result.id] = {phi.initial, phi.next};
    for (const ir::Node& part : loop->body) {
      const auto* exit = std::get_if<ir::Break>(&part);
      if (exit == nullptr) continue;
      note_test(exit->condition);
      for (size_t i = 0; i < exit->values.size(); ++i)
        sources_[loop->results[i].id].push_back(exit->values[i]);
    }
  }
}

// Breadth first, so that each value is met at its least depth.
template <typename Visit>
void IndexValues::trace(std::vector<Operand> roots, const Visit& visit) const {
  std::unordered_set<u32> seen;
  for (u32 depth = 0; depth < kMaxDepth && !roots.empty(); ++depth) {
    for (const Operand operand : std::exchange(roots, {})) {
      visit(operand);
      if (!operand.is_value() || !seen.insert(operand.bits).second) continue;
      roots.insert(roots.end(), sources_[operand.bits].begin(), sources_[operand.bits].end());
    }
  }
}

}  // namespace r600cl::backend::tune
