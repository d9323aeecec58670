// What the passes that choose stronger instructions share.
#pragma once

#include <optional>

#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/walk.h"

namespace r600cl::backend {

// Keeps the instruction's result and its source line.
inline void recompute(ir::Instruction& instruction, const Expression& as) {
  const ir::Origin origin = instruction.origin;
  instruction = instruction_for(as, instruction.results[0]);
  instruction.origin = origin;
}

// Rewrites each ALU instruction in place, in program order, for as long as `improve` has a better
// expression for it. What the old one read may have other users, and is left for remove_dead_code.
template <typename Improve>
void improve_expressions(ir::Function& function, Values& values, const Improve& improve) {
  ir::for_each_instruction(function.body, [&](ir::Instruction& instruction) {
    while (const std::optional<Expression> better = improve(expression_of(instruction))) {
      recompute(instruction, *better);
      values.redefine(instruction);
    }
  });
}

// The 24-bit multiplication that gives the low dword of the product of such factors, if any does.
std::optional<hw::AluOp> narrow_multiply(const Known& a, const Known& b, const hw::Chip& chip);

// Tries a rule on the first two sources both ways round.
template <typename Rule>
std::optional<Expression> either_way(const Expression& e, const Rule& rule) {
  const std::optional<Expression> result = rule(e.a, e.b);
  return result ? result : rule(e.b, e.a);
}

}  // namespace r600cl::backend
