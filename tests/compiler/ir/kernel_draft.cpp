#include "tests/compiler/ir/kernel_draft.h"

namespace r600cl::test {

using namespace backend::ir;
using enum hw::AluOp;

void KernelDraft::keep(Operand value) {
  scope.values.push_back(value);
  scope.unseen.push_back(value);
}

Operand KernelDraft::digest() {
  Operand sum = scope.values.back();
  for (const Operand value : std::exchange(scope.unseen, {})) {
    sum = b().alu(random_.pick({AddInt, SubInt, XorInt}),
                  b().alu(BitAlignInt, sum, sum, literal(7)), value);
  }
  return sum;
}

void KernelDraft::inside(Region& region, bool is_uniform, const std::function<void()>& fill) {
  Scope outer = scope;
  scope.region = &region;
  scope.unseen.clear();
  scope.is_uniform &= is_uniform;
  ++scope.depth;
  fill();
  scope = std::move(outer);
}

void KernelDraft::branch(const Condition& condition, bool has_else,
                         const std::function<void()>& fill, bool is_uniform) {
  If node{.condition = condition,
          .phis = {{function.new_value(), {}, any()}, {function.new_value(), {}, any()}}};
  const auto arm = [&](Region& region, Operand If::Phi::* value) {
    inside(region, is_uniform, [&] {
      fill();
      node.phis[0].*value = digest();
      node.phis[1].*value = any();
    });
  };
  arm(node.then_region, &If::Phi::then_value);
  if (has_else) arm(node.else_region, &If::Phi::else_value);
  for (const If::Phi& phi : node.phis) keep(phi.result);
  append(*scope.region, std::move(node));
}

void KernelDraft::loop(Loop node, bool is_uniform, const std::function<Condition(Loop&)>& fill) {
  const size_t first = node.phis.size();
  node.phis.push_back({function.new_value(), any(), {}});
  node.phis.push_back({function.new_value(), any(), {}});
  node.results = {function.new_value(), function.new_value()};
  inside(node.body, is_uniform, [&] {
    keep(node.phis[first].result);
    scope.values.emplace_back(node.phis[first + 1].result);
    const Condition ends = fill(node);
    node.phis[first].next = digest();
    node.phis[first + 1].next = any();
    append(node.body, Break{ends, {node.phis[first].next, any()}});
  });
  for (const Value result : node.results) keep(result);
  append(*scope.region, std::move(node));
}

}  // namespace r600cl::test
