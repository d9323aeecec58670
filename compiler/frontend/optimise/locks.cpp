#include "compiler/frontend/optimise/locks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/abi/abi.h"
#include "compiler/frontend/compatibility.h"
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

const Value* pointer_of(const Instruction& access) {
  return is_atomic(&access) ? access.getOperand(0) : llvm::getLoadStorePointerOperand(&access);
}

// Null unless it is an access to global or local memory.
const Value* shared_pointer(const Instruction& access) {
  const Value* pointer = pointer_of(access);
  if (pointer == nullptr) return nullptr;
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  return space == kGlobalSpace || space == kLocalSpace ? pointer : nullptr;
}

bool may_share_object(const Instruction& a, const Instruction& b) {
  const auto is_named = llvm::IsaPred<llvm::Argument, llvm::GlobalVariable, llvm::AllocaInst>;
  const Value* one = llvm::getUnderlyingObject(pointer_of(a), 0);
  const Value* other = llvm::getUnderlyingObject(pointer_of(b), 0);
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
    const llvm::Cycle* retry = nullptr;  // as a whole, such a cycle is just another atomic
    for (const llvm::Cycle* cycle = cycles_.getCycle(read.getParent()); cycle != nullptr;
         cycle = cycle->getParentCycle()) {
      if (is_lock_free(*cycle)) {
        retry = cycle;
        continue;
      }
      const bool reads_again = is_atomic(&read) || !varies_in(shared_pointer(read), *cycle);
      if (reads_again && decides_exit(read, *cycle, retry)) return true;
    }
    return false;
  }

  // A swap can take a lock in one round of an outer loop, and release it in the next.
  bool may_release_itself(const Instruction& poll) const {
    return llvm::isa<llvm::AtomicCmpXchgInst>(poll) && cycles_.getCycleDepth(poll.getParent()) > 1;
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
      if (!llvm::isa<llvm::PHINode>(sources[i])) {
        insert_range(sources, llvm::cast<Instruction>(sources[i])->operand_values());
      } else if (!may_stay(sources[i], cycle)) {
        return true;
      }
    }
    return false;
  }

  // Whether some path round the cycle gives a phi its own value again.
  static bool may_stay(const Value* phi, const llvm::Cycle& cycle) {
    llvm::SetVector<const Value*> copies;
    copies.insert(phi);
    for (size_t i = 0; i < copies.size(); ++i) {
      for (const llvm::User* user : copies[i]->users()) {
        if (user == phi) return true;
        const bool may_copy = llvm::isa<llvm::PHINode, llvm::SelectInst>(user) ||
                              match(user, m_c_Add(m_Value(), m_ZExt(m_Cmp())));
        if (may_copy && is_in(user, cycle)) copies.insert(user);
      }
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

  // Clang leaves a scope through a switch whose default is unreachable. That is no exit.
  static llvm::SmallVector<BasicBlock*> exits(const llvm::Cycle& cycle) {
    llvm::SmallVector<BasicBlock*> blocks;
    cycle.getExitingBlocks(blocks);
    llvm::erase_if(blocks, [&](const BasicBlock* block) {
      return llvm::all_of(llvm::successors(block), [&](const BasicBlock* next) {
        return cycle.contains(next) || llvm::isa<llvm::UnreachableInst>(next->front());
      });
    });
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
               is_in(expected, cycle) && is_fresh(expected, *swap, cycle);
      };
      return runs_in_every_iteration(block, cycle) &&
             (confirms(left, right) || confirms(right, left));
    });
  }

  // Whether each retry expects what the word was last seen to hold. Anything else could be a ticket
  // or a free lock's value, for which the loop waits.
  static bool is_fresh(const Value* expected, const Instruction& swap, const llvm::Cycle& cycle) {
    const auto was_read = [&](const Value* value) {
      value = without_casts(value);
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
      return match(value, m_ExtractValue(m_Specific(&swap))) ||
             (load != nullptr && shared_pointer(*load) != nullptr && may_share_object(*load, swap));
    };
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(expected);
    if (phi == nullptr) return was_read(expected);
    return llvm::all_of(phi->blocks(), [&](const BasicBlock* from) {
      return !cycle.contains(from) || was_read(phi->getIncomingValueForBlock(from));
    });
  }

  // By data, or by control: once a branch depends on the read, so may any flag that paths set.
  // The branches of `retry` do not count.
  bool decides_exit(const Instruction& read, const llvm::Cycle& cycle,
                    const llvm::Cycle* retry) const {
    llvm::SetVector<const Value*> dependent;
    dependent.insert(&read);
    bool branches = false;
    for (size_t i = 0; i < dependent.size(); ++i) {
      for (const llvm::User* user : dependent[i]->users()) {
        if (is_in(user, cycle)) dependent.insert(user);
      }
      const auto* instruction = llvm::cast<Instruction>(dependent[i]);
      if (llvm::isa<llvm::StoreInst>(instruction)) add_loads(*instruction, cycle, dependent);
      const bool retries = retry != nullptr && is_in(instruction, *retry);
      if (instruction->isTerminator() && !retries && !std::exchange(branches, true))
        add_flags(cycle, dependent);
    }
    return llvm::any_of(exits(cycle), [&](const BasicBlock* block) {
      return dependent.contains(block->getTerminator()) ||
             (branches && !runs_in_every_iteration(block, cycle));
    });
  }

  static void add_loads(const Instruction& store, const llvm::Cycle& cycle,
                        llvm::SetVector<const Value*>& dependent) {
    for (const BasicBlock* block : cycle.blocks()) {
      for (const Instruction& load : *block) {
        if (llvm::isa<llvm::LoadInst>(load) && may_share_object(load, store))
          dependent.insert(&load);
      }
    }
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
  create_fence(builder, flags);
}

// A volatile word that is polled or released races with other wavefronts. Only atomics may.
void make_atomic(Instruction& access) {
  if (is_atomic(&access) || !access.isVolatile()) return;
  llvm::Type* type = llvm::getLoadStoreType(&access);
  const llvm::Align word(sizeof(u32));
  if ((!type->isIntegerTy(32) && !type->isFloatTy()) || llvm::getLoadStoreAlignment(&access) < word)
    return;
  llvm::IRBuilder<> builder(&access);
  const bool reads = llvm::isa<llvm::LoadInst>(access);
  Value* old = builder.CreateAtomicRMW(
      reads ? llvm::AtomicRMWInst::Or : llvm::AtomicRMWInst::Xchg,
      llvm::getLoadStorePointerOperand(&access),
      reads ? builder.getInt32(0)
            : builder.CreateBitCast(access.getOperand(0), builder.getInt32Ty()),
      word, llvm::AtomicOrdering::Monotonic);
  llvm::cast<llvm::AtomicRMWInst>(old)->setVolatile(true);
  if (reads) access.replaceAllUsesWith(builder.CreateBitCast(old, type));
  access.eraseFromParent();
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
      return write != poll ? may_share_object(*poll, *write) : cycles.may_release_itself(*poll);
    };
    return !cycles.is_polled(*poll) || llvm::none_of(writes, may_release);
  });
  llvm::SetVector<Instruction*> synchronising(polls.begin(), polls.end());
  for (Instruction* write : writes) {
    if (llvm::none_of(polls,
                      [&](const Instruction* poll) { return may_share_object(*poll, *write); }))
      continue;
    insert_fence(write, compiler::kAllFences);
    synchronising.insert(write);
  }
  for (Instruction* poll : polls)
    insert_fence(poll->getNextNode(), compiler::kAllFences | compiler::kPollFence);
  for (Instruction* access : synchronising) make_atomic(*access);
  return !polls.empty();
}

}  // namespace r600cl::frontend
