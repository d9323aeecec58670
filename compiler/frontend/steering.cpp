#include "compiler/frontend/steering.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

// All that some instructions depend on, through values and through the branches that lead to them.
class Slice {
 public:
  explicit Slice(llvm::Function& function) : function_(function) {
    const llvm::PostDominatorTree ends(function);
    for (const llvm::BasicBlock& block : function) {
      for (const llvm::BasicBlock* way : llvm::successors(&block)) {
        const auto* const join = ends[&block]->getIDom();
        for (const auto* node = ends[way]; node != join; node = node->getIDom()) {
          deciders_[node->getBlock()].push_back(block.getTerminator());
        }
      }
    }
  }

  void add(const llvm::Value* value) { values_.insert(value); }

  void close(bool through_memory) {
    for (; closed_ < values_.size(); ++closed_) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(values_[closed_]);
      if (instruction == nullptr || (instruction->mayReadFromMemory() && !through_memory)) continue;
      values_.insert_range(instruction->operand_values());
      values_.insert_range(deciders_.lookup(instruction->getParent()));
      if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
        for (const llvm::BasicBlock* from : phi->blocks()) add(from->getTerminator());
      }
      if (instruction->mayReadFromMemory() && touches_scratch(*instruction)) add_scratch_writers();
    }
  }

  llvm::ArrayRef<const llvm::Value*> values() const { return values_.getArrayRef(); }

 private:
  // A buffer that the kernel writes is new to each launch anyway, so only these need following.
  static bool touches_scratch(const llvm::Instruction& instruction) {
    return llvm::any_of(instruction.operand_values(), [](const llvm::Value* operand) {
      const auto* pointer = llvm::dyn_cast<llvm::PointerType>(operand->getType());
      return pointer != nullptr && (pointer->getAddressSpace() == kLocalSpace ||
                                    pointer->getAddressSpace() == kPrivateSpace);
    });
  }

  void add_scratch_writers() {
    if (std::exchange(has_scratch_writers_, true)) return;
    for (const llvm::Instruction& instruction : llvm::instructions(function_)) {
      if (instruction.mayWriteToMemory() && touches_scratch(instruction)) add(&instruction);
    }
  }

  llvm::Function& function_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<const llvm::Value*, 2>> deciders_;
  llvm::SetVector<const llvm::Value*> values_;
  size_t closed_ = 0;
  bool has_scratch_writers_ = false;
};

bool reads(const llvm::Value& value, const compiler::Argument& argument) {
  if (const auto* pointer = llvm::dyn_cast<llvm::Argument>(&value)) {
    return parameter_offset(*pointer) == argument.offset;
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  if (call == nullptr) return false;
  const std::optional<Intrinsic> called = find_intrinsic(call->getCalledOperand()->getName());
  if (called == Intrinsic::TextureLoad || called == Intrinsic::TextureSample) {
    return llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->equalsInt(argument.slot);
  }
  if (called != Intrinsic::Parameter) return false;
  const auto* offset = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
  if (offset == nullptr) return argument.kind == compiler::ArgumentKind::Value;
  return offset->uge(argument.offset) && !offset->uge(argument.offset + argument.size);
}

}  // namespace

void find_steering_arguments(Kernel& kernel) {
  llvm::Function& function = *kernel.function;
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);

  Slice slice(function);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::SmallVector<llvm::BasicBlock*> latches;
    loop->getLoopLatches(latches);
    for (const llvm::BasicBlock* latch : latches) slice.add(latch->getTerminator());
  }
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
    if (block != nullptr) slice.add(block->getLength());
  }
  slice.close(true);
  // Other branches change the cost by no more than the size of the code. That is worth heeding for
  // a flag among the arguments, but not for all data that is ever compared.
  for (const llvm::BasicBlock& block : function) slice.add(block.getTerminator());
  slice.close(false);

  const auto sources = llvm::to_vector(
      llvm::make_filter_range(slice.values(), llvm::IsaPred<llvm::Argument, llvm::CallInst>));
  for (compiler::Argument& argument : kernel.info.arguments) {
    argument.steers =
        llvm::any_of(sources, [&](const llvm::Value* value) { return reads(*value, argument); });
  }
}

}  // namespace r600cl::frontend
