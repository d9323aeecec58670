#include "compiler/backend/analysis/loops.h"

#include "compiler/backend/ir/walk.h"

namespace r600cl::backend {

Varying::Varying(const ir::Loop& loop) {
  for (const ir::Loop::Phi& phi : loop.phis) ids_.insert(phi.result.id);
  ir::for_each_node(loop.body, [&](const ir::Node& node) {
    ir::for_each_own_result(node, [&](ir::Value value) { ids_.insert(value.id); });
  });
}

bool has_loop(const ir::Region& region) {
  bool found = false;
  ir::for_each_node(region,
                    [&](const ir::Node& node) { found |= std::holds_alternative<ir::Loop>(node); });
  return found;
}

std::vector<ir::Break*> breaks_of(ir::Loop& loop) {
  std::vector<ir::Break*> exits;
  for (ir::Node& node : loop.body) {
    if (auto* exit = std::get_if<ir::Break>(&node)) exits.push_back(exit);
  }
  return exits;
}

}  // namespace r600cl::backend
