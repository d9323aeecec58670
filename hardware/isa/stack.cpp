#include "hardware/isa/stack.h"

#include <algorithm>

namespace r600cl::hw {
namespace {

constexpr unsigned row_elements(u32 lanes) { return 256 / lanes; }

unsigned size_of(Nesting nesting, u32 lanes, unsigned spare) {
  return divide_up((nesting.loops * row_elements(lanes)) + nesting.pushes + spare,
                   kStackElementsPerUnit);
}

}  // namespace

unsigned pushes_of(const CfInstruction& instruction) {
  const auto* alu = std::get_if<AluClause>(&instruction);
  const auto* control = std::get_if<Control>(&instruction);
  return (alu && alu->op == CfAluOp::PushBefore) || (control && control->op == CfOp::Push) ? 1 : 0;
}

unsigned pops_of(const CfInstruction& instruction) {
  if (const auto* alu = std::get_if<AluClause>(&instruction)) {
    return alu->op == CfAluOp::Pop2After ? 2 : (alu->op == CfAluOp::PopAfter ? 1 : 0);
  }
  const auto* control = std::get_if<Control>(&instruction);
  return control && control->op == CfOp::Pop ? control->pop_count : 0;
}

std::vector<Nesting> nesting_of(const Program& program) {
  std::vector<Nesting> all;
  Nesting open;
  for (const CfInstruction& instruction : program.cf) {
    all.push_back(open);
    open.pushes += pushes_of(instruction);
    open.pushes -= std::min(open.pushes, pops_of(instruction));
    if (const auto* control = std::get_if<Control>(&instruction)) {
      if (control->op == CfOp::LoopStartDx10) ++open.loops;
      if (control->op == CfOp::LoopEnd && open.loops > 0) --open.loops;
    }
  }
  return all;
}

unsigned least_stack_size(const Chip& chip, Nesting nesting) {
  if (nesting.loops + nesting.pushes == 0) return 0;
  return size_of(nesting, chip.wave_lanes, chip.is_cayman() ? 2 : std::min(nesting.pushes, 1U));
}

// Table 3.6 of both instruction set manuals.
unsigned documented_stack_size(const Chip& chip, Nesting nesting) {
  return size_of(nesting, chip.wave_lanes, nesting.pushes > 0 ? 2 : 0);
}

unsigned safe_stack_size(const Chip& chip, Nesting nesting) {
  // Mesa's older compiler reserves one more than the manual on CAYMAN.
  return size_of(nesting, chip.budget_lanes(), chip.is_cayman() ? 3 : 2);
}

unsigned safe_stack_size(const Chip& chip, const Program& program) {
  unsigned size = 0;
  for (const Nesting nesting : nesting_of(program))
    size = std::max(size, safe_stack_size(chip, nesting));
  return size;
}

bool push_before_fails(const Chip& chip, Nesting nesting) {
  const unsigned row = row_elements(chip.wave_lanes);
  switch (chip.push_erratum) {
    case PushErratum::StackRowEdge:
      return nesting.pushes % row == 0 || nesting.pushes % row == row - 1;
    case PushErratum::NestedLoops: return nesting.loops > 1;
    default: return false;
  }
}

bool push_before_is_safe(const Chip& chip, Nesting nesting) {
  if (chip.push_erratum != PushErratum::StackRowEdge) return !push_before_fails(chip, nesting);
  // Compilers disagree on where the edges are, but none puts one among the first two pushes.
  return chip.wave_lanes == chip.budget_lanes() && nesting.pushes <= 2;
}

}  // namespace r600cl::hw
