#include "compiler/frontend/optimise/folding.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/abi/abi.h"
#include "compiler/frontend/intrinsics.h"
#include "hardware/isa/alu_ops.h"

namespace r600cl::frontend {
namespace {

using namespace llvm::PatternMatch;
using compiler::LaunchHeader;

constexpr u32 kMask24 = 0xFF'FFFF;

llvm::ConstantRange from_to(u32 least, u32 most) {
  return llvm::ConstantRange::getNonEmpty(llvm::APInt(32, least), llvm::APInt(32, most) + 1);
}

std::optional<llvm::ConstantRange> range_of(const compiler::Kernel& info, Intrinsic intrinsic,
                                            u64 operand) {
  const auto local_size = [&](u64 dimension) {
    const u32 required = info.required_work_group_size.at(dimension);
    return required != 0 ? from_to(required, required) : from_to(1, compiler::kMaxWorkGroupSize);
  };
  constexpr u64 kStride = sizeof(LaunchHeader::Dimension);
  switch (intrinsic) {
    case Intrinsic::LocalId:
      return from_to(0, local_size(operand).getUnsignedMax().getZExtValue() - 1);
    case Intrinsic::GroupId: return from_to(0, compiler::kMaxDispatchWorkGroups - 1);
    case Intrinsic::Parameter:
      if (operand == offsetof(LaunchHeader, work_dim)) return from_to(1, 3);
      if (operand < sizeof(LaunchHeader::dimensions) &&
          operand % kStride == offsetof(LaunchHeader::Dimension, local_size)) {
        return local_size(operand / kStride);
      }
      return std::nullopt;
    default: return std::nullopt;
  }
}

// The exact result is within any approximation's bounds. Denormals are left to the hardware.
llvm::Value* fold_reciprocal(llvm::CallInst& call) {
  const llvm::APFloat* x = nullptr;
  if (!match(call.getArgOperand(0), m_APFloat(x)) || !x->isNormal()) return nullptr;
  const llvm::APFloat inverse = llvm::APFloat(1.0F) / *x;
  return inverse.isNormal() ? llvm::ConstantFP::get(call.getType(), inverse) : nullptr;
}

// A signed product is defined only for operands that fit, so there a plain multiplication serves,
// and LLVM can make a shift of it or fold it into an address. But a chip that has an instruction
// for it does better with that than with anything but a shift.
llvm::Value* fold_multiplication(llvm::CallInst& call, const hw::Chip& chip, bool is_signed) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* a = call.getArgOperand(0);
  llvm::Value* b = call.getArgOperand(1);
  if (llvm::isa<llvm::ConstantInt>(a)) std::swap(a, b);
  if (match(b, m_Zero())) return b;
  if (!llvm::isa<llvm::ConstantInt>(b)) return nullptr;
  const bool is_constant = llvm::isa<llvm::ConstantInt>(a);
  if (is_signed) {
    const bool is_better =
        is_constant || match(b, m_Power2()) || !hw::has_opcode(chip, hw::AluOp::MulInt24);
    return is_better ? builder.CreateMul(a, b) : nullptr;
  }
  if (!is_constant) return nullptr;
  return builder.CreateMul(builder.CreateAnd(a, kMask24), builder.CreateAnd(b, kMask24));
}

llvm::Value* fold(const compiler::Kernel& info, const hw::Chip& chip, Intrinsic intrinsic,
                  llvm::CallInst& call) {
  switch (intrinsic) {
    case Intrinsic::HasFma: return llvm::ConstantInt::get(call.getType(), chip.has_fma ? 1 : 0);
    case Intrinsic::Recip: return fold_reciprocal(call);
    case Intrinsic::MulInt24: return fold_multiplication(call, chip, true);
    case Intrinsic::MulUint24: return fold_multiplication(call, chip, false);
    default: break;
  }
  u64 operand = 0;
  if (!match(call.getArgOperand(0), m_ConstantInt(operand))) return nullptr;
  const std::optional<llvm::ConstantRange> range = range_of(info, intrinsic, operand);
  if (!range) return nullptr;
  if (const llvm::APInt* only = range->getSingleElement()) {
    return llvm::ConstantInt::get(call.getType(), *only);
  }
  call.addRangeRetAttr(*range);
  return nullptr;
}

}  // namespace

void fold_intrinsics(Kernel& kernel, const hw::Chip& chip) {
  for (const auto& [intrinsic, call] : intrinsic_calls(*kernel.function)) {
    call->setAttributes({});  // Clang has made every call convergent
    call->setCallingConv(llvm::CallingConv::C);
    if (llvm::Value* value = fold(kernel.info, chip, intrinsic, *call)) replace(*call, value);
  }
}

}  // namespace r600cl::frontend
