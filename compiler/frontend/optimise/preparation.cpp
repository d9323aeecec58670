#include "compiler/frontend/optimise/preparation.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/link/modules.h"

namespace r600cl::frontend {
namespace {

constexpr unsigned kMaxUnrollCount = 256;
constexpr uint64_t kMaxUnrolledSize = 100'000;
constexpr unsigned kLargeFactor = 1 << 14;

// In OpenCL a division by zero gives some value, and `b != 0 ? a / b : 0` on vectors does divide.
// LLVM takes a division as proof that the divisor is not zero, so it gets one that never is.
void guard_divisor(llvm::Instruction& division) {
  llvm::Value* one = llvm::ConstantInt::get(division.getType(), 1);
  division.setOperand(1, llvm::IRBuilder<>(&division).CreateBinaryIntrinsic(
                             llvm::Intrinsic::umax, division.getOperand(1), one));
}

// Hashes and random numbers let products of ints overflow. LLVM would take such a product for
// positive, and drop the mask or the test that makes it so.
void let_large_product_wrap(llvm::Instruction& product) {
  const auto is_large = [](const llvm::Value* factor) {
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(factor);
    return number != nullptr && number->getValue().abs().uge(kLargeFactor);
  };
  if (llvm::any_of(product.operands(), is_large)) product.setHasNoSignedWrap(false);
}

// Clang stores a vector of three as one of four. That makes whole dwords of narrow components, but
// for a float3 it gains nothing, and programs keep other data in its padding.
void spare_padding(llvm::StoreInst& store) {
  llvm::Value* value = store.getValueOperand();
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  if (type == nullptr || type->getNumElements() != 4 || type->getScalarSizeInBits() != 32 ||
      !llvm::isa_and_present<llvm::UndefValue>(llvm::findScalarElement(value, 3)))
    return;
  store.setOperand(0, llvm::IRBuilder<>(&store).CreateShuffleVector(value, {0, 1, 2}));
}

// The load that matches it, which could otherwise not take its value from such a store.
void spare_padding(llvm::LoadInst& load) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(load.getType());
  auto* three =
      load.hasOneUse() ? llvm::dyn_cast<llvm::ShuffleVectorInst>(load.user_back()) : nullptr;
  if (type == nullptr || type->getNumElements() != 4 || type->getScalarSizeInBits() != 32 ||
      three == nullptr || !llvm::equal(three->getShuffleMask(), std::array{0, 1, 2}) ||
      three->getOperand(0) != &load || load.getPointerAddressSpace() != kPrivateSpace)
    return;
  load.mutateType(three->getType());
  three->setOperand(1, llvm::PoisonValue::get(three->getType()));
}

// LLVM obeys `#pragma unroll N` however large N is, but a plain `#pragma unroll` within bounds.
void bound_unrolling(llvm::MDNode& loop) {
  const llvm::MDNode* hint = llvm::findOptionMDForLoopID(&loop, "llvm.loop.unroll.count");
  if (hint == nullptr) return;
  const auto* count = llvm::mdconst::extract<llvm::ConstantInt>(hint->getOperand(1));
  if (count->getZExtValue() <= kMaxUnrollCount) return;
  llvm::LLVMContext& context = loop.getContext();
  loop.replaceOperandWith(
      llvm::find(loop.operands(), hint) - loop.op_begin(),
      llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.enable")));
}

// Returns how many instructions unrolling will add to the loop.
uint64_t bound_nest(llvm::Loop& loop) {
  uint64_t added = 0;
  for (llvm::Loop* inner : loop) added += bound_nest(*inner);
  const uint64_t count = llvm::getIntLoopAttribute(&loop, "llvm.loop.unroll.count", 1);
  if (count <= 1) return added;
  uint64_t size = added;
  for (const llvm::BasicBlock* block : loop.blocks()) size += block->size();
  if (size * count <= kMaxUnrolledSize) return added + size * (count - 1);
  loop.setLoopAlreadyUnrolled();
  return added;
}

}  // namespace

void bound_nested_unrolling(llvm::Function& function) {
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  for (llvm::Loop* loop : loops) bound_nest(*loop);
}

void prepare_function(llvm::Function& function) {
  // `restrict` would outlive inlining as metadata, and be trusted across barriers.
  for (llvm::Argument& parameter : function.args()) {
    if (!is_kernel(function)) parameter.removeAttr(llvm::Attribute::NoAlias);
  }
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (instruction.isIntDivRem()) guard_divisor(instruction);
    if (instruction.getOpcode() == llvm::Instruction::Mul) let_large_product_wrap(instruction);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) spare_padding(*store);
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) spare_padding(*load);
    if (auto* loop = instruction.getMetadata(llvm::LLVMContext::MD_loop)) bound_unrolling(*loop);
  }
}

}  // namespace r600cl::frontend
