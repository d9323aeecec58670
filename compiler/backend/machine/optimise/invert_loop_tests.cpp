// Branch inversion: the test that ends a loop's body says which lanes stay, and not which leave.
//
//   PRED_SETGE_INT i, n; break; end_loop   =>   PRED_SETGT_INT n, i; break unless; end_loop
//
// That is what ALU_BREAK does by itself, which spares the JUMP, the LOOP_BREAK and the POP. It does
// not jump when no lane is left, so only LOOP_END may follow it. It pushes as ALU_PUSH_BEFORE does,
// and is kept to the chips that get that right. An ordering of floats has no inverse, for NaN's
// sake.
#include "compiler/backend/machine/passes.h"

namespace r600cl::backend::machine {
namespace {

using enum hw::AluOp;

// The test that holds, with its operands swapped, just where this one does not.
std::optional<hw::AluOp> inverse_of(hw::AluOp test) {
  switch (test) {
    case PredSetEInt: return PredSetNeInt;
    case PredSetNeInt: return PredSetEInt;
    case PredSetGtInt: return PredSetGeInt;
    case PredSetGeInt: return PredSetGtInt;
    case PredSetGtUint: return PredSetGeUint;
    case PredSetGeUint: return PredSetGtUint;
    case PredSetE: return PredSetNe;
    case PredSetNe: return PredSetE;
    default: return std::nullopt;
  }
}

}  // namespace

void invert_loop_tests(Code& code) {
  if (code.chip->push_erratum != hw::PushErratum::None) return;
  for (u32 position = 0; position < code.size(); ++position) {
    Instruction& test = code.instructions[position];
    if (test.kind != Kind::SetPredicate) continue;
    const u32 exit = after_phi_sources(code, position + 1);
    const std::optional<hw::AluOp> inverse = inverse_of(test.op());
    if (!inverse || code[exit].kind != Kind::Break ||
        code[after_phi_sources(code, exit + 1)].kind != Kind::EndLoop) {
      continue;
    }
    test.operation = ir::Alu{*inverse};
    std::swap(test.operands[0], test.operands[1]);
    code.instructions[exit].is_inverted = true;
  }
}

}  // namespace r600cl::backend::machine
