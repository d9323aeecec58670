#include "compiler/frontend/optimise/flattening.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/frontend/compatibility.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/optimise/stages.h"

namespace r600cl::frontend {
namespace {

using llvm::BasicBlock;

// The back end's work grows with the square of a nest's depth. Only state machines written with
// `goto` come near this one, and the smaller chips' stack would not hold them in any case.
constexpr u32 kDeepNest = 12;
// Of a deeper nest, so many innermost levels stay loops, if they have few exits. Each exit has
// registers of its own for what it passes on, whereas stages share theirs.
constexpr u32 kLevelsKept = 2;
constexpr u32 kMaxExits = 8;
// In levels of the dominator tree. This bounds how deeply the ifs of a stage nest.
constexpr u32 kStageDepth = 16;
// One test skips this many stages. A loop of the program that has no more keeps a loop of its own.
constexpr u32 kStagesPerRun = 8;

// Adds the cycles that are not to stay loops, and returns how many levels the nest has.
u32 find_cycles_to_cut(const llvm::Cycle& cycle, llvm::SmallPtrSetImpl<const llvm::Cycle*>& cut) {
  const size_t before = cut.size();
  u32 levels = 1;
  for (const llvm::Cycle* inner : cycle.children())
    levels = std::max(levels, 1 + find_cycles_to_cut(*inner, cut));
  const auto has_many_exits = [&] {
    llvm::SmallVector<BasicBlock*> exits;
    cycle.getExitBlocks(exits);
    return exits.size() > kMaxExits;
  };
  if (levels > kLevelsKept || cut.size() != before || has_many_exits()) cut.insert(&cycle);
  return levels;
}

// Cycles, unlike loops, may have several entries.
std::vector<BasicBlock*> heads_in_deep_nests(llvm::Function& function) {
  llvm::CycleInfo cycles;
  cycles.compute(function);
  const auto excluded = blocks_before_synchronization(function);
  const llvm::DominatorTree dominators(function);
  std::vector<BasicBlock*> heads;
  for (const llvm::Cycle* nest : cycles.toplevel_cycles()) {
    llvm::SmallPtrSet<const llvm::Cycle*, 16> cut;
    if (excluded.contains(nest->getHeader()) || find_cycles_to_cut(*nest, cut) <= kDeepNest)
      continue;
    for (BasicBlock* block : nest->blocks()) {
      const llvm::Cycle* cycle = cycles.getCycle(block);
      if (cut.contains(cycle) &&
          (cycle->isEntry(block) || dominators[block]->getLevel() % kStageDepth == 0))
        heads.push_back(block);
    }
  }
  return heads;
}

// A constant offset is part of an access and takes no register. Beside its user, it takes no slot.
void sink_constant_offsets(llvm::Function& function) {
  for (BasicBlock* block : llvm::post_order(&function)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(*block))) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (address == nullptr || !address->hasAllConstantIndices()) continue;
      for (llvm::Use& use : llvm::make_early_inc_range(address->uses())) {
        auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        if (llvm::isa<llvm::PHINode>(user)) continue;
        llvm::Instruction* copy = address->clone();
        copy->insertBefore(user->getIterator());
        use.set(copy);
      }
      if (address->use_empty()) address->eraseFromParent();
    }
  }
}

void move_variables(llvm::Function& function, BasicBlock& entry) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (llvm::isa<llvm::AllocaInst>(instruction) && instruction.getParent() != &entry)
      instruction.moveBefore(entry, entry.begin());
  }
}

// A block that only returns would otherwise become a stage.
void duplicate_returns(llvm::Function& kernel) {
  for (BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(kernel))) {
    if (!llvm::isa<llvm::ReturnInst>(block->front())) continue;
    const llvm::SmallSetVector<BasicBlock*, 8> sources(llvm::pred_begin(block),
                                                       llvm::pred_end(block));
    for (BasicBlock* source : llvm::drop_begin(sources)) {
      BasicBlock* copy = BasicBlock::Create(kernel.getContext(), "", &kernel);
      llvm::IRBuilder<>(copy).CreateRetVoid();
      source->getTerminator()->replaceSuccessorWith(block, copy);
    }
  }
}

class Flattener {
 public:
  explicit Flattener(llvm::Function& kernel)
      : kernel_(kernel), builder_(kernel.getContext()), slots_(kernel) {}

  void run(llvm::ArrayRef<llvm::Function*> subroutines) {
    BasicBlock& entry = kernel_.getEntryBlock();
    entry.splitBasicBlock(entry.begin());
    duplicate_returns(kernel_);
    std::vector<llvm::Function*> functions = subroutines.vec();
    functions.push_back(&kernel_);
    for (llvm::Function* function : functions) {
      llvm::removeUnreachableBlocks(*function);
      move_variables(*function, entry);
      sink_constant_offsets(*function);
      if (function != &kernel_) take_results_apart(*function);
      cut_into_stages(*function, heads_in_deep_nests(*function), slots_, staged_);
    }

    // Callers come first, so that only a return takes another iteration.
    state_ = slots_.create(builder_.getInt32Ty());
    for (const llvm::Function* function : llvm::reverse(functions)) {
      for (FlatStage& stage : staged_.at(function).stages) {
        stage.number = places_.size();
        places_.push_back({.start = places_.empty() ? &entry : new_block(), .end = new_block()});
      }
    }
    for (llvm::Function* subroutine : subroutines) {
      return_slots_[subroutine] = slots_.create(builder_.getInt32Ty());
      kernel_.splice(kernel_.end(), subroutine);
    }
    for (const llvm::Function* function : functions) {
      for (FlatStage& stage : staged_.at(function).stages) redirect_exits(*function, stage);
      for (FlatStage& stage : staged_.at(function).stages) load_inputs(stage);
    }
    build_loop();
    llvm::DominatorTree dominators(kernel_);
    llvm::PromoteMemToReg(slots_.all(), dominators);
    llvm::removeUnreachableBlocks(kernel_);
  }

 private:
  // A stage's place in the loop.
  struct Place {
    BasicBlock* start;
    BasicBlock* end;
    u32 last_of_loop = 0;  // the last stage that jumps back to it from nearby
  };

  BasicBlock* new_block() { return BasicBlock::Create(kernel_.getContext(), "", &kernel_); }
  llvm::Value* load(Slot slot) { return builder_.CreateLoad(slot->getAllocatedType(), slot); }

  // Ends the subroutine with stores of its results, whose operands are then live as usual.
  void take_results_apart(llvm::Function& subroutine) {
    const auto& type = llvm::cast<llvm::FixedVectorType>(*subroutine.getReturnType());
    for (BasicBlock& block : subroutine) {
      auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
      if (exit == nullptr) continue;
      llvm::Value* results = exit->getReturnValue();
      builder_.SetInsertPoint(exit);
      for (u32 i = 0; i < type.getNumElements(); ++i) {
        llvm::Value* dword = llvm::findScalarElement(results, i);
        builder_.CreateStore(dword != nullptr ? dword : builder_.CreateExtractElement(results, i),
                             slots_.of_result(i));
      }
      exit->setOperand(0, llvm::PoisonValue::get(results->getType()));
      llvm::RecursivelyDeleteTriviallyDeadInstructions(results);
    }
  }

  void redirect_exits(const llvm::Function& function, FlatStage& stage) {
    const StagedFunction& staged = staged_.at(&function);
    for (BasicBlock* block : llvm::to_vector(stage.blocks)) {
      llvm::Instruction* jump = block->getTerminator();
      if (&function != &kernel_ && llvm::isa<llvm::ReturnInst>(jump)) {
        jump->eraseFromParent();
        builder_.SetInsertPoint(block);
        leave(stage, load(return_slots_.at(&function)));
        continue;
      }
      for (BasicBlock* target :
           llvm::SmallSetVector<BasicBlock*, 2>(llvm::succ_begin(block), llvm::succ_end(block))) {
        const FlatStage& next = *staged.stage_of.at(target);
        if (&next == &stage) continue;
        builder_.SetInsertPoint(stage.blocks.emplace_back(new_block()));
        jump->replaceSuccessorWith(target, builder_.GetInsertBlock());
        go_to(next, stage, *block);
      }
    }
  }

  void go_to(const FlatStage& next, const FlatStage& from, BasicBlock& source) {
    for (auto [value, slot] : next.inputs) {
      if (llvm::PHINode* phi = next.own_phi(value)) {
        value = phi->getIncomingValueForBlock(&source);
        phi->removeIncomingValueIf([&](u32 i) { return phi->getIncomingBlock(i) == &source; },
                                   false);
      }
      const bool is_in_place = from.inputs.lookup(value) == slot && from.own_phi(value) == nullptr;
      if (!is_in_place && !llvm::isa<llvm::PoisonValue>(value)) builder_.CreateStore(value, slot);
    }
    if (next.resumes != nullptr) return call(*next.resumes, from, next);
    if (next.number < from.number && from.number - next.number < kStagesPerRun)
      places_[next.number].last_of_loop = from.number;
    leave(from, builder_.getInt32(next.number));
  }

  void call(llvm::CallInst& call, const FlatStage& from, const FlatStage& back) {
    const llvm::Function* callee = call.getCalledFunction();
    const FlatStage& first = staged_.at(callee).stages.front();
    for (const auto& [parameter, slot] : first.inputs) {
      builder_.CreateStore(call.getArgOperand(llvm::cast<llvm::Argument>(parameter)->getArgNo()),
                           slot);
    }
    builder_.CreateStore(builder_.getInt32(back.number), return_slots_.at(callee));
    leave(from, builder_.getInt32(first.number));
    call.eraseFromParent();
  }

  void leave(const FlatStage& stage, llvm::Value* state) {
    builder_.CreateStore(state, state_);
    builder_.CreateBr(places_[stage.number].end);
  }

  // All are read before any is written, so they change together, as phis do.
  void load_inputs(const FlatStage& stage) {
    if (stage.number == 0) return;
    builder_.SetInsertPoint(places_[stage.number].start);
    llvm::DenseMap<llvm::Value*, llvm::Value*> loaded;
    for (BasicBlock* block : stage.blocks) {
      for (llvm::Instruction& instruction : *block) {
        for (llvm::Use& operand : instruction.operands()) {
          const Slot slot = stage.inputs.lookup(operand);
          if (slot == nullptr || stage.own_phi(operand) != nullptr) continue;
          llvm::Value*& copy = loaded[operand];
          if (copy == nullptr) copy = load(slot);
          operand.set(copy);
        }
      }
    }
    for (llvm::PHINode& phi : stage.head()->phis())
      phi.addIncoming(load(stage.inputs.lookup(&phi)), builder_.GetInsertBlock());
    builder_.CreateBr(stage.head());
  }

  void build_loop() {
    builder_.SetInsertPoint(places_[0].end);
    BasicBlock* header = continue_in_new_block();
    for (u32 first = 1; first < places_.size();) {
      BasicBlock* test = builder_.GetInsertBlock();
      BasicBlock* run = new_block();
      builder_.SetInsertPoint(run);
      u32 end = first;
      while (end < places_.size() && end - first < kStagesPerRun) end = add_stages(end);
      BasicBlock* after = continue_in_new_block();

      builder_.SetInsertPoint(test);
      llvm::Value* offset = builder_.CreateSub(load(state_), builder_.getInt32(first));
      builder_.CreateCondBr(builder_.CreateICmpULT(offset, builder_.getInt32(end - first)), run,
                            after);
      builder_.SetInsertPoint(after);
      first = end;
    }
    builder_.CreateBr(header);
  }

  // Adds one stage, or the stages of the short loop that it heads. Returns the next one's number.
  u32 add_stages(u32 first) {
    const u32 last = std::max(first, places_[first].last_of_loop);
    BasicBlock* header = continue_in_new_block();
    for (u32 number = first; number <= last; ++number) {
      builder_.CreateCondBr(is_at(number), places_[number].start, places_[number].end);
      builder_.SetInsertPoint(places_[number].end);
    }
    if (last != first) {
      BasicBlock* after = new_block();
      builder_.CreateCondBr(is_at(first), header, after);
      builder_.SetInsertPoint(after);
    }
    return last + 1;
  }

  llvm::Value* is_at(u32 number) {
    return builder_.CreateICmpEQ(load(state_), builder_.getInt32(number));
  }

  BasicBlock* continue_in_new_block() {
    BasicBlock* block = new_block();
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
    return block;
  }

  llvm::Function& kernel_;
  llvm::IRBuilder<> builder_;
  Slots slots_;
  StagedFunctions staged_;
  Slot state_ = nullptr;
  llvm::DenseMap<const llvm::Function*, Slot> return_slots_;
  std::vector<Place> places_;  // by a stage's number
};

}  // namespace

llvm::SmallPtrSet<BasicBlock*, 16> blocks_before_synchronization(llvm::Function& function) {
  llvm::df_iterator_default_set<BasicBlock*, 16> seen;
  llvm::SmallPtrSet<BasicBlock*, 16> blocks;
  for (const auto& [intrinsic, call] : intrinsic_calls(function)) {
    if (intrinsic == Intrinsic::Barrier || intrinsic == Intrinsic::Fence)
      insert_range(blocks, llvm::inverse_depth_first_ext(call->getParent(), seen));
  }
  return blocks;
}

void flatten(llvm::Function& kernel, llvm::ArrayRef<llvm::Function*> subroutines) {
  if (!subroutines.empty() || !heads_in_deep_nests(kernel).empty())
    Flattener(kernel).run(subroutines);
}

}  // namespace r600cl::frontend
