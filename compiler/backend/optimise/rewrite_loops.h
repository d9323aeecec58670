// What the passes that move or copy the code of loops share.
#pragma once

#include <functional>
#include <unordered_map>

#include "compiler/backend/ir/builder.h"
#include "support/types.h"

namespace r600cl::backend {

// Replaces each loop, inner ones first, by what `expand` appends to the builder's region.
void rewrite_loops(ir::Function& function,
                   const std::function<void(const ir::Builder&, ir::Loop&&)>& expand);

// What stands for each value of a loop in the latest copy of its body, by id.
using Copies = std::unordered_map<u32, ir::Operand>;

// The operand itself if it has no copy.
ir::Operand copy_of(ir::Operand operand, const Copies& copies);

// Builds a longer body from copies of a loop's only block.
class BodyCloner {
 public:
  BodyCloner(std::vector<ir::Loop::Phi> phis, const ir::Block& block, const ir::Builder& body);

  void add_iteration();
  // In the latest copy.
  ir::Operand copy_of(ir::Operand operand) const { return backend::copy_of(operand, copies_); }
  // Those of the longer loop, as far as it goes.
  const std::vector<ir::Loop::Phi>& phis() const { return phis_; }

 private:
  std::vector<ir::Loop::Phi> old_phis_;
  std::vector<ir::Loop::Phi> phis_;
  const ir::Block& block_;
  ir::Builder body_;
  Copies copies_;
};

}  // namespace r600cl::backend
