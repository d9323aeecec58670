#include "compiler/backend/import/loop_exits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Instructions.h>

namespace r600cl::backend {

void order_exit_test(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  using llvm::CmpInst;
  const llvm::BasicBlock* latch = loop.getLoopLatch();
  const auto* jump =
      latch == nullptr ? nullptr : llvm::dyn_cast<llvm::BranchInst>(latch->getTerminator());
  auto* test = jump != nullptr && jump->isConditional()
                   ? llvm::dyn_cast<llvm::ICmpInst>(jump->getCondition())
                   : nullptr;
  if (test == nullptr || !test->isEquality() || !test->getOperand(0)->getType()->isIntegerTy(32))
    return;
  const bool is_equal = test->getPredicate() == CmpInst::ICMP_EQ;
  const auto* counter =
      llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(test->getOperand(0)));
  const llvm::SCEV* bound = evolution.getSCEV(test->getOperand(1));
  if (loop.contains(jump->getSuccessor(is_equal ? 0 : 1)) || counter == nullptr ||
      counter->getLoop() != &loop || !evolution.isLoopInvariant(bound, &loop)) {
    return;
  }
  const llvm::SCEV* step = counter->getStepRecurrence(evolution);
  if (!step->isOne() && !step->isAllOnesValue()) return;
  const llvm::SCEV* before = evolution.getMinusSCEV(counter->getStart(), step);
  for (const CmpInst::Predicate below : {CmpInst::ICMP_SLT, CmpInst::ICMP_ULT}) {
    const CmpInst::Predicate near = step->isOne() ? below : CmpInst::getSwappedPredicate(below);
    if (evolution.isLoopEntryGuardedByCond(&loop, near, before, bound) ||
        evolution.isLoopEntryGuardedByCond(&loop, CmpInst::getNonStrictPredicate(near),
                                           counter->getStart(), bound)) {
      return test->setPredicate(is_equal ? CmpInst::getInversePredicate(near) : near);
    }
  }
}

}  // namespace r600cl::backend
