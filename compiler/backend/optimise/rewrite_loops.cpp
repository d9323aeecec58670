#include "compiler/backend/optimise/rewrite_loops.h"

#include "compiler/backend/ir/walk.h"

namespace r600cl::backend {
namespace {

void rewrite_loops(ir::Function& function, ir::Region& region,
                   const std::function<void(const ir::Builder&, ir::Loop&&)>& expand) {
  ir::Region rewritten;
  for (ir::Node& node : region) {
    ir::for_each_child(node, [&](ir::Region& child) { rewrite_loops(function, child, expand); });
    if (auto* loop = std::get_if<ir::Loop>(&node)) {
      expand(ir::Builder(function, rewritten), std::move(*loop));
    } else {
      ir::append(rewritten, std::move(node));
    }
  }
  region = std::move(rewritten);
}

}  // namespace

void rewrite_loops(ir::Function& function,
                   const std::function<void(const ir::Builder&, ir::Loop&&)>& expand) {
  rewrite_loops(function, function.body, expand);
}

ir::Operand copy_of(ir::Operand operand, const Copies& copies) {
  const auto found = operand.is_value() ? copies.find(operand.bits) : copies.end();
  return found != copies.end() ? ir::in_place_of(operand, found->second) : operand;
}

BodyCloner::BodyCloner(std::vector<ir::Loop::Phi> phis, const ir::Block& block,
                       const ir::Builder& body)
    : old_phis_(std::move(phis)), block_(block), body_(body) {
  for (const ir::Loop::Phi& phi : old_phis_) {
    const ir::Value result = body.function().new_value();
    phis_.push_back({result, phi.initial, result});
  }
}

void BodyCloner::add_iteration() {
  for (size_t i = 0; i < phis_.size(); ++i) copies_[old_phis_[i].result.id] = phis_[i].next;
  for (ir::Instruction instruction : block_.instructions) {
    for (ir::Operand& operand : instruction.operands) operand = copy_of(operand);
    for (ir::Value& result : instruction.results) {
      const u32 original = std::exchange(result, body_.function().new_value()).id;
      copies_[original] = result;
    }
    body_.append(instruction);
  }
  for (size_t i = 0; i < phis_.size(); ++i) phis_[i].next = copy_of(old_phis_[i].next);
}

}  // namespace r600cl::backend
