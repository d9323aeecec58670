#include "compiler/frontend/optimise/stages.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/frontend/compatibility.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/link/modules.h"

namespace r600cl::frontend {
namespace {

using llvm::BasicBlock;

class Cutter {
 public:
  Cutter(llvm::Function& function, Slots& slots, StagedFunctions& staged)
      : function_(function), slots_(slots), staged_(staged), result_(staged[&function]) {}

  void run(llvm::ArrayRef<BasicBlock*> heads) {
    insert_range(heads_, heads);
    heads_.insert(&function_.getEntryBlock());
    split_after_calls();
    find_stages();
    find_inputs();
    for (FlatStage& stage : result_.stages) assign_slots(stage);
    if (const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(function_.getReturnType())) {
      for (u32 i = 0; i < type->getNumElements(); ++i)
        result_.clobbered.insert(slots_.of_result(i));
    }
  }

 private:
  void split_after_calls() {
    std::vector<llvm::CallInst*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function_)) {
      if (subroutine_called_by(instruction) != nullptr)
        calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
    }
    for (llvm::CallInst* call : llvm::reverse(calls)) {
      BasicBlock* rest = call->getParent()->splitBasicBlock(call->getNextNode());
      heads_.insert(rest);
      resumed_[rest] = call;
      receive_results(*call, *rest);
    }
  }

  void receive_results(llvm::CallInst& call, BasicBlock& rest) {
    llvm::IRBuilder<> builder(&rest.front());
    std::vector<llvm::PHINode*> dwords;
    for (u32 i = 0; i < llvm::cast<llvm::FixedVectorType>(call.getType())->getNumElements(); ++i) {
      llvm::PHINode* dword = dwords.emplace_back(builder.CreatePHI(builder.getInt32Ty(), 1));
      dword->addIncoming(llvm::PoisonValue::get(dword->getType()), call.getParent());
      last_slots_[dword] = slots_.of_result(i);
    }
    for (llvm::User* user : llvm::make_early_inc_range(call.users())) {
      auto* extract = llvm::dyn_cast<llvm::ExtractElementInst>(user);
      const auto* index = extract != nullptr
                              ? llvm::dyn_cast<llvm::ConstantInt>(extract->getIndexOperand())
                              : nullptr;
      if (index != nullptr) replace(*extract, dwords.at(index->getZExtValue()));
    }
    if (call.use_empty()) return;
    builder.SetInsertPoint(rest.getFirstNonPHIIt());
    llvm::Value* whole = llvm::PoisonValue::get(call.getType());
    for (const auto& [i, dword] : llvm::enumerate(dwords))
      whole = builder.CreateInsertElement(whole, dword, i);
    call.replaceAllUsesWith(whole);
  }

  void find_stages() {
    const llvm::ReversePostOrderTraversal order(&function_);
    llvm::DenseMap<BasicBlock*, BasicBlock*> head_of;
    for (size_t known = 0; std::exchange(known, heads_.size()) != heads_.size();) {
      head_of.clear();
      for (BasicBlock* block : order) {
        if (heads_.contains(block)) head_of[block] = block;
        BasicBlock* head = head_of.at(block);
        for (BasicBlock* next : llvm::successors(block)) {
          if (head_of.try_emplace(next, head).first->second != head) heads_.insert(next);
        }
      }
    }
    for (BasicBlock* block : order) {
      FlatStage* stage =
          heads_.contains(block)
              ? &result_.stages.emplace_back(FlatStage{.resumes = resumed_.lookup(block)})
              : result_.stage_of.at(head_of.at(block));
      stage->blocks.push_back(block);
      result_.stage_of[block] = stage;
    }
  }

  // A kernel's first stage runs before the loop. What it defines on every way there needs no slot.
  llvm::SmallPtrSet<BasicBlock*, 16> blocks_that_dominate_loop() const {
    llvm::SmallPtrSet<BasicBlock*, 16> blocks;
    if (!is_kernel(function_)) return blocks;
    const llvm::DominatorTree dominators(function_);
    BasicBlock* common = nullptr;
    for (BasicBlock* block : result_.stages.front().blocks) {
      if (llvm::none_of(llvm::successors(block), [&](auto* to) { return heads_.contains(to); }))
        continue;
      common = common != nullptr ? dominators.findNearestCommonDominator(common, block) : block;
    }
    for (const auto* node = dominators[common]; node != nullptr; node = node->getIDom())
      blocks.insert(node->getBlock());
    return blocks;
  }

  void find_inputs() {
    FlatStage& first = result_.stages.front();
    if (!is_kernel(function_)) {
      for (llvm::Argument& parameter : function_.args()) {
        if (!parameter.use_empty()) first.inputs[&parameter] = nullptr;
        mark_live(parameter, first);
      }
    }
    const auto before_loop = blocks_that_dominate_loop();
    for (FlatStage& stage : result_.stages) {
      for (llvm::PHINode& phi : stage.head()->phis()) stage.inputs[&phi] = nullptr;
      for (BasicBlock* block : stage.blocks) {
        if (before_loop.contains(block)) continue;
        for (llvm::Instruction& instruction : *block) mark_live(instruction, stage);
      }
    }
  }

  // From each use backwards to the stage that defines it.
  void mark_live(llvm::Value& value, const FlatStage& home) {
    std::vector<BasicBlock*> blocks;
    for (const llvm::Use& use : value.uses()) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
      blocks.push_back(phi != nullptr ? phi->getIncomingBlock(use) : user->getParent());
    }
    while (!blocks.empty()) {
      FlatStage* stage = result_.stage_of.at(blocks.back());
      blocks.pop_back();
      if (stage != &home && stage->inputs.try_emplace(&value, nullptr).second)
        llvm::append_range(blocks, llvm::predecessors(stage->head()));
    }
  }

  // A value stays where it was if it can, and a phi goes where one of its operands was.
  void assign_slots(FlatStage& stage) {
    SlotSet taken;
    if (stage.resumes != nullptr) {
      taken = staged_.at(stage.resumes->getCalledFunction()).clobbered;
      for (llvm::PHINode& result : stage.head()->phis())
        stage.inputs[&result] = last_slots_.at(&result);
    }
    const auto follow = [&](const llvm::Value& value, Slot& slot, const llvm::Value& earlier) {
      const Slot last = last_slots_.lookup(&earlier);
      if (slot == nullptr && last != nullptr && Slots::kind_of(value) == Slots::kind_of(earlier) &&
          taken.insert(last).second) {
        slot = last;
      }
    };
    for (auto& [value, slot] : stage.inputs) follow(*value, slot, *value);
    for (llvm::PHINode& phi : stage.head()->phis()) {
      for (const llvm::Value* operand : phi.incoming_values())
        follow(phi, stage.inputs[&phi], *operand);
    }
    for (auto& [value, slot] : stage.inputs) {
      if (slot == nullptr) slot = slots_.take(*value, taken);
      last_slots_[value] = slot;
    }
    insert_range(result_.clobbered, taken);
  }

  llvm::Function& function_;
  Slots& slots_;
  const StagedFunctions& staged_;
  StagedFunction& result_;
  llvm::SmallPtrSet<BasicBlock*, 16> heads_;
  llvm::DenseMap<BasicBlock*, llvm::CallInst*> resumed_;
  llvm::DenseMap<const llvm::Value*, Slot> last_slots_;
};

}  // namespace

Slot Slots::create(llvm::Type* type) {
  return all_.emplace_back(llvm::IRBuilder<>(&kernel_.getEntryBlock().front()).CreateAlloca(type));
}

Slots::Kind Slots::kind_of(const llvm::Value& value) {
  llvm::Type* type = value.getType();
  return {type, type->isPointerTy() ? llvm::getUnderlyingObjectAggressive(&value) : nullptr};
}

Slot Slots::at(Kind kind, size_t index) {
  std::vector<Slot>& slots = by_kind_[kind];
  while (slots.size() <= index) slots.push_back(create(kind.first));
  return slots[index];
}

Slot Slots::take(const llvm::Value& value, SlotSet& taken) {
  const Kind kind = kind_of(value);
  size_t index = 0;
  while (!taken.insert(at(kind, index)).second) ++index;
  return at(kind, index);
}

Slot Slots::of_result(u32 index) {
  return at({llvm::Type::getInt32Ty(kernel_.getContext()), nullptr}, index);
}

llvm::Function* subroutine_called_by(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

void cut_into_stages(llvm::Function& function, llvm::ArrayRef<BasicBlock*> heads, Slots& slots,
                     StagedFunctions& staged) {
  Cutter(function, slots, staged).run(heads);
}

}  // namespace r600cl::frontend
