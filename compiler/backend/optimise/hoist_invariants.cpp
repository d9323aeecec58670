// Loop-invariant code motion: computes before a loop what is the same in every iteration.
//
//   loop { store(i + a * b) }   =>   t = a * b; loop { store(i + t) }
//
// Arithmetic can run anywhere. A load of memory that nothing writes moves only from before the
// first break, where the first iteration would have run it. Arms of ifs keep what they have.
#include <algorithm>

#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/optimise/rewrite_loops.h"

namespace r600cl::backend {

void hoist_invariants(ir::Function& function) {
  rewrite_loops(function, [](const ir::Builder& before, ir::Loop&& loop) {
    Varying varying(loop);
    bool always_runs = true;
    for (ir::Node& node : loop.body) {
      always_runs = always_runs && !std::holds_alternative<ir::Break>(node);
      auto* block = std::get_if<ir::Block>(&node);
      if (block == nullptr) continue;
      for (const ir::Instruction& instruction : std::exchange(block->instructions, {})) {
        const bool may_move =
            ir::is_arithmetic(instruction) || (always_runs && !ir::effects_of(instruction).any());
        if (may_move && std::ranges::none_of(instruction.operands, [&](ir::Operand operand) {
              return varying.contains(operand);
            })) {
          before.append(instruction);
          for (const ir::Value result : instruction.results) varying.erase(result);
        } else {
          block->instructions.push_back(instruction);
        }
      }
    }
    before.region().emplace_back(std::move(loop));
  });
}

}  // namespace r600cl::backend
