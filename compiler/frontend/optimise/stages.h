// How flattening (flattening.h) cuts one function, and where values wait between its stages.
#pragma once

#include <deque>
#include <map>

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>

#include "support/types.h"

namespace r600cl::frontend {

using Slot = llvm::AllocaInst*;
using SlotSet = llvm::SmallPtrSet<Slot, 32>;

// The variables that carry values between stages. All are live round the whole loop, so values
// share them. Pointers do so only within one object, which alias analysis can then still tell.
class Slots {
 public:
  explicit Slots(llvm::Function& kernel) : kernel_(kernel) {}

  Slot create(llvm::Type* type);
  // One that can hold `value` and is not among `taken`, to which it is added.
  Slot take(const llvm::Value& value, SlotSet& taken);
  // Where every subroutine leaves this dword of its result.
  Slot of_result(u32 index);
  llvm::ArrayRef<Slot> all() const { return all_; }

  using Kind = std::pair<llvm::Type*, const llvm::Value*>;
  static Kind kind_of(const llvm::Value& value);

 private:
  Slot at(Kind kind, size_t index);

  llvm::Function& kernel_;
  std::map<Kind, std::vector<Slot>> by_kind_;
  std::vector<Slot> all_;
};

// Blocks that are entered only through the first of them, the head.
struct FlatStage {
  std::vector<llvm::BasicBlock*> blocks;
  llvm::MapVector<llvm::Value*, Slot> inputs;  // the head's phis, and what is live into it
  llvm::CallInst* resumes = nullptr;           // the call that returns to it
  u32 number = 0;

  llvm::BasicBlock* head() const { return blocks.front(); }
  // Null unless `value` is a phi of the head. Any other input stays the same throughout the stage.
  llvm::PHINode* own_phi(llvm::Value* value) const {
    auto* phi = llvm::dyn_cast<llvm::PHINode>(value);
    return phi != nullptr && phi->getParent() == head() ? phi : nullptr;
  }
};

struct StagedFunction {
  std::deque<FlatStage> stages;  // in reverse post-order
  llvm::DenseMap<llvm::BasicBlock*, FlatStage*> stage_of;
  SlotSet clobbered;  // by it and its callees
};
using StagedFunctions = std::map<const llvm::Function*, StagedFunction>;

// Null unless `instruction` calls a function that has a body.
llvm::Function* subroutine_called_by(const llvm::Instruction& instruction);

// Adds `function` to `staged`, which has its callees. A stage starts at the entry, at each of
// `heads`, after each call, and wherever the ways from two stages meet. A call's results become
// phis of the stage after it.
void cut_into_stages(llvm::Function& function, llvm::ArrayRef<llvm::BasicBlock*> heads,
                     Slots& slots, StagedFunctions& staged);

}  // namespace r600cl::frontend
