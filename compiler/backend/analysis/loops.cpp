#include "compiler/backend/analysis/loops.h"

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

Varying::Varying(const ir::Loop& loop) {
  for (const ir::Loop::Phi& phi : loop.phis) ids_.insert(phi.result.id);
  ir::for_each_node(loop.body, [&](const ir::Node& node) {
    ir::for_each_own_result(node, [&](ir::Value value) { ids_.insert(value.id); });
  });
}

std::vector<ir::Break*> breaks_of(ir::Loop& loop) {
  std::vector<ir::Break*> exits;
  for (ir::Node& node : loop.body) {
    if (auto* exit = std::get_if<ir::Break>(&node)) exits.push_back(exit);
  }
  return exits;
}

void rewrite_loops(ir::Function& function,
                   const std::function<void(const ir::Builder&, ir::Loop&&)>& expand) {
  rewrite_loops(function, function.body, expand);
}

}  // namespace r600cl::backend
