// LLVM's operations on doubles, one component at a time. As with floats, a sign is changed with an
// integer instruction, which combine_floats turns into a modifier where it can.
#include <llvm/IR/Operator.h>

#include "compiler/backend/import/translator.h"
#include "hardware/isa/floats.h"
#include "hardware/isa/slots.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::literal;
using llvm::Instruction;

Scalar with_high(const Scalar& number, ir::Operand high) { return {64, {number.low(), high}}; }

bool may_fuse(const llvm::Value* value) {
  const auto* operation = llvm::dyn_cast<llvm::FPMathOperator>(value);
  return operation != nullptr && (operation->hasAllowContract() || operation->hasAllowReassoc());
}

// The multiplication that gives that operand of a sum, if the two may have one rounding.
const Instruction* fusible_product(const llvm::User& sum, unsigned operand) {
  const auto* product = llvm::dyn_cast<Instruction>(sum.getOperand(operand));
  const bool fuses = product != nullptr && product->getOpcode() == Instruction::FMul &&
                     !sum.getType()->isVectorTy() && may_fuse(&sum) && may_fuse(product) &&
                     product->hasOneUse() &&
                     product->getParent() == llvm::cast<Instruction>(sum).getParent();
  return fuses ? product : nullptr;
}

}  // namespace

Scalar Translator::alu64(hw::AluOp op, const Components& in) {
  ir::Operands operands;
  for (const Scalar& operand : in) {
    for (const ir::Operand word : operand.words) operands.push_back(word);
  }
  const ir::Results results = builder_.emit(ir::WideAlu{op}, operands, hw::result_dwords(op));
  return {32 * static_cast<u32>(results.size()), {results.begin(), results.end()}};
}

std::optional<Scalar> Translator::double_arithmetic(const llvm::User& user, unsigned opcode,
                                                    const Components& in) {
  const auto negated = [&](const Scalar& number, bool negates = true) {
    return with_high(number,
                     builder_.bit_xor(number.words[1], literal(negates ? hw::kSignBit : 0)));
  };
  switch (opcode) {
    case Instruction::FNeg: return negated(in[0]);
    case Instruction::FAdd:
    case Instruction::FSub: {
      const bool subtracts = opcode == Instruction::FSub;
      const Components terms{in[0], negated(in[1], subtracts)};
      for (const unsigned i : {1, 0}) {
        const Instruction* product = fusible_product(user, i);
        if (product == nullptr) continue;
        return alu64(Fma64, {negated(scalar(product->getOperand(0)), subtracts && i == 1),
                             scalar(product->getOperand(1)), terms[1 - i]});
      }
      return alu64(Add64, terms);
    }
    case Instruction::FMul: return alu64(Mul64, in);
    case Instruction::FPExt: return alu64(Flt32ToFlt64, in);
    case Instruction::FPTrunc: return alu64(Flt64ToFlt32, in);
    default: return std::nullopt;
  }
}

std::optional<Scalar> Translator::double_intrinsic(const llvm::CallInst& call,
                                                   llvm::Intrinsic::ID id, const Components& in) {
  namespace intrinsic = llvm::Intrinsic;
  // MIN_64 and MAX_64 give their second operand if either is a NaN.
  const auto extreme = [&](hw::AluOp op) {
    Scalar result = alu64(op, {in[0], in[1]});
    const auto* second = llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(call.arg_size() - 1));
    if (call.hasNoNaNs() || (second != nullptr && !second->isNaN())) return result;
    return integers().select(alu64(SetE64, {in[1], in[1]}).low(), result, in[0]);
  };
  const ir::Operand high = in[0].words[1];
  switch (id) {
    case intrinsic::fmuladd:
    case intrinsic::fma: return alu64(Fma64, in);
    case intrinsic::fabs: return with_high(in[0], builder_.bit_and(high, literal(~hw::kSignBit)));
    case intrinsic::copysign:
      return with_high(in[0], builder_.alu(BfiInt, literal(hw::kSignBit), in[1].words[1], high));
    case intrinsic::minnum: return extreme(Min64);
    case intrinsic::maxnum: return extreme(Max64);
    default: return std::nullopt;
  }
}

Scalar Translator::double_call(const llvm::CallInst& call, hw::AluOp op) {
  Components in;
  for (const llvm::Use& argument : call.args()) in.push_back(scalar(argument));
  Scalar result = alu64(op, in);
  if (hw::info(op).rough()) return {64, {literal(0), result.low()}};
  if (op != Frexp64) return result;
  return call.getType()->isDoubleTy() ? Scalar{64, {result.words[1], result.words[2]}}
                                      : dword(result.low());
}

}  // namespace r600cl::backend
