#include "compiler/frontend/locks.h"

#include <map>

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace r600cl::frontend {
namespace {

bool is_exchange(const llvm::Instruction& instruction) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  return update != nullptr ? update->getOperation() == llvm::AtomicRMWInst::Xchg
                           : llvm::isa<llvm::AtomicCmpXchgInst>(instruction);
}

void hide_condition(llvm::BasicBlock& block) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  if (branch == nullptr || !branch->isConditional()) return;
  llvm::IRBuilder<> builder(branch);
  llvm::Value* const no_text = llvm::ConstantPointerNull::get(builder.getPtrTy());
  branch->setCondition(builder.CreateIntrinsic(
      llvm::Intrinsic::annotation, {builder.getInt1Ty(), builder.getPtrTy()},
      {branch->getCondition(), no_text, no_text, builder.getInt32(0)}));
}

}  // namespace

void hide_exits_of_locking_loops(llvm::Module& module) {
  // A call counts as an exchange too, if it reaches one outside any loop of the callee.
  llvm::SetVector<llvm::Instruction*> exchanges;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (is_exchange(instruction)) exchanges.insert(&instruction);
    }
  }
  std::map<llvm::Function*, llvm::LoopInfo> loops;
  llvm::SetVector<llvm::BasicBlock*> exits;
  for (size_t i = 0; i < exchanges.size(); ++i) {
    llvm::Function* const function = exchanges[i]->getFunction();
    if (!loops.contains(function)) loops.try_emplace(function, llvm::DominatorTree(*function));
    if (const llvm::Loop* loop = loops.at(function).getLoopFor(exchanges[i]->getParent())) {
      llvm::SmallVector<llvm::BasicBlock*> exiting;
      loop->getExitingBlocks(exiting);
      exits.insert_range(exiting);
      continue;
    }
    for (llvm::User* user : function->users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) exchanges.insert(call);
    }
  }
  for (llvm::BasicBlock* block : exits) hide_condition(*block);
}

}  // namespace r600cl::frontend
