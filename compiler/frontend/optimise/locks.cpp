#include "compiler/frontend/optimise/locks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/abi/abi.h"
#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

using namespace llvm::PatternMatch;
using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

bool is_atomic(const Value* value) {
  return llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(value);
}

// Null unless it is an access to global or local memory.
const Value* shared_pointer(const Instruction& access) {
  const Value* pointer =
      is_atomic(&access) ? access.getOperand(0) : llvm::getLoadStorePointerOperand(&access);
  if (pointer == nullptr) return nullptr;
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  return space == kGlobalSpace || space == kLocalSpace ? pointer : nullptr;
}

bool may_share_object(const Instruction& a, const Instruction& b) {
  const auto is_named = llvm::IsaPred<llvm::Argument, llvm::GlobalVariable>;
  const Value* one = llvm::getUnderlyingObject(shared_pointer(a), 0);
  const Value* other = llvm::getUnderlyingObject(shared_pointer(b), 0);
  return one->getType() == other->getType() && (one == other || !is_named(one) || !is_named(other));
}

const Value* without_casts(const Value* value) {
  while (const auto* cast = llvm::dyn_cast<llvm::BitCastInst>(value)) value = cast->getOperand(0);
  return value;
}

class Cycles {
 public:
  explicit Cycles(llvm::Function& function) : dominators_(function) { cycles_.compute(function); }

  bool is_polled(const Instruction& read) const {
    for (const llvm::Cycle* cycle = cycles_.getCycle(read.getParent()); cycle != nullptr;
         cycle = cycle->getParentCycle()) {
      if (is_lock_free(*cycle)) return false;
      const bool reads_again = is_atomic(&read) || !varies_in(shared_pointer(read), *cycle);
      if (reads_again && decides_exit(read, *cycle)) return true;
    }
    return false;
  }

 private:
  static bool is_in(const Value* value, const llvm::Cycle& cycle) {
    const auto* instruction = llvm::dyn_cast<Instruction>(value);
    return instruction != nullptr && cycle.contains(instruction->getParent());
  }

  // Invariants have not been hoisted yet.
  static bool varies_in(const Value* address, const llvm::Cycle& cycle) {
    llvm::SetVector<const Value*> sources;
    sources.insert(address);
    for (size_t i = 0; i < sources.size(); ++i) {
      if (!is_in(sources[i], cycle)) continue;
      if (llvm::isa<llvm::PHINode>(sources[i])) return true;
      sources.insert_range(llvm::cast<Instruction>(sources[i])->operand_values());
    }
    return false;
  }

  static auto latches(const llvm::Cycle& cycle) {
    return llvm::make_filter_range(llvm::predecessors(cycle.getHeader()),
                                   [&](const BasicBlock* block) { return cycle.contains(block); });
  }

  bool runs_in_every_iteration(const BasicBlock* block, const llvm::Cycle& cycle) const {
    return cycle.isReducible() && llvm::all_of(latches(cycle), [&](const BasicBlock* latch) {
             return dominators_.dominates(block, latch);
           });
  }

  static llvm::SmallVector<BasicBlock*> exits(const llvm::Cycle& cycle) {
    llvm::SmallVector<BasicBlock*> blocks;
    cycle.getExitingBlocks(blocks);
    return blocks;
  }

  // `do old = *p; while (atomic_cmpxchg(p, old, f(old)) != old)` repeats only after another
  // work-item has got through, so it waits for nobody.
  bool is_lock_free(const llvm::Cycle& cycle) const {
    return llvm::any_of(exits(cycle), [&](BasicBlock* block) {
      Value* left = nullptr;
      Value* right = nullptr;
      if (!match(block->getTerminator(),
                 m_Br(m_Cmp(m_Value(left), m_Value(right)), m_BasicBlock(), m_BasicBlock()))) {
        return false;
      }
      const auto confirms = [&](const Value* found, const Value* expected) {
        const auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(without_casts(found));
        const auto* swap = part != nullptr
                               ? llvm::dyn_cast<llvm::AtomicCmpXchgInst>(part->getOperand(0))
                               : nullptr;
        expected = without_casts(expected);
        return swap != nullptr && without_casts(swap->getCompareOperand()) == expected &&
               llvm::isa<llvm::PHINode, llvm::LoadInst>(expected) && is_in(expected, cycle) &&
               reads_same_word(*llvm::cast<Instruction>(expected), *swap);
      };
      return runs_in_every_iteration(block, cycle) &&
             (confirms(left, right) || confirms(right, left));
    });
  }

  // A load of something else could be a ticket, for whose turn the loop waits.
  static bool reads_same_word(const Instruction& expected, const Instruction& swap) {
    return llvm::isa<llvm::PHINode>(expected) ||
           (shared_pointer(expected) != nullptr && may_share_object(expected, swap));
  }

  // By data, or by control: once a branch depends on the read, so may any flag that paths set.
  bool decides_exit(const Instruction& read, const llvm::Cycle& cycle) const {
    llvm::SetVector<const Value*> dependent;
    dependent.insert(&read);
    bool branches = false;
    for (size_t i = 0; i < dependent.size(); ++i) {
      for (const llvm::User* user : dependent[i]->users()) {
        if (is_in(user, cycle)) dependent.insert(user);
      }
      if (llvm::cast<Instruction>(dependent[i])->isTerminator() && !std::exchange(branches, true))
        add_flags(cycle, dependent);
    }
    return llvm::any_of(exits(cycle), [&](const BasicBlock* block) {
      return dependent.contains(block->getTerminator()) ||
             (branches && !runs_in_every_iteration(block, cycle));
    });
  }

  static void add_flags(const llvm::Cycle& cycle, llvm::SetVector<const Value*>& dependent) {
    const bool has_one_latch = llvm::hasSingleElement(latches(cycle));
    for (const BasicBlock* block : cycle.blocks()) {
      if (block == cycle.getHeader() && has_one_latch) continue;
      for (const llvm::PHINode& phi : block->phis()) dependent.insert(&phi);
    }
  }

  llvm::DominatorTree dominators_;
  llvm::CycleInfo cycles_;
};

void insert_fence(Instruction* before, u32 flags) {
  llvm::IRBuilder<> builder(before);
  llvm::FunctionCallee fence = before->getModule()->getOrInsertFunction(
      "__r600_fence", builder.getVoidTy(), builder.getInt32Ty());
  auto* declaration = llvm::cast<llvm::Function>(fence.getCallee());
  describe_intrinsic(*declaration, Intrinsic::Fence);
  builder.CreateCall(fence, builder.getInt32(flags))->setCallingConv(declaration->getCallingConv());
}

}  // namespace

bool fence_busy_waits(Kernel& kernel) {
  std::vector<Instruction*> polls;
  std::vector<Instruction*> writes;
  for (Instruction& access : llvm::instructions(*kernel.function)) {
    if (shared_pointer(access) == nullptr) continue;
    if (!llvm::isa<llvm::LoadInst>(access)) writes.push_back(&access);
    if ((is_atomic(&access) || access.isVolatile()) && !access.use_empty())
      polls.push_back(&access);
  }
  if (polls.empty()) return false;

  const Cycles cycles(*kernel.function);
  std::erase_if(polls, [&](const Instruction* poll) {
    const auto may_release = [&](const Instruction* write) {
      return write != poll && may_share_object(*poll, *write);
    };
    return !cycles.is_polled(*poll) || llvm::none_of(writes, may_release);
  });
  for (Instruction* write : writes) {
    if (llvm::any_of(polls,
                     [&](const Instruction* poll) { return may_share_object(*poll, *write); }))
      insert_fence(write, compiler::kAllFences);
  }
  for (Instruction* poll : polls)
    insert_fence(poll->getNextNode(), compiler::kAllFences | compiler::kPollFence);
  return !polls.empty();
}

}  // namespace r600cl::frontend
