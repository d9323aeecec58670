// Control-flow flattening: cuts a kernel and its subroutines into stages, and puts one loop round
// them. Each work-item has a state, which is the number of the stage that it is to run next.
//
//   a(); f(); b(); f(); c();      a(); back = 1; state = 3;
//                                 for (;;) {
//                                   if (state == 1) { b(); back = 2; state = 3; }
//                                   if (state == 2) { c(); return; }
//                                   if (state == 3) { body of f; state = back; }
//                                 }
//
// So a subroutine exists once without a call stack, and a nest of loops of any depth becomes
// shallow. A work-item runs the same instructions in the same order as before. But work-items may
// reach a stage in different iterations, so no barrier or fence may be inside the loop.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

namespace r600cl::frontend {

// The blocks that have a barrier or a fence, or lead to one.
llvm::SmallPtrSet<llvm::BasicBlock*, 16> blocks_before_synchronization(llvm::Function& function);

// `subroutines` are all that the kernel still calls, callees first. Each takes values, returns a
// vector of dwords, and is left without a body. Changes nothing in a kernel that has neither calls
// nor deeply nested loops.
void flatten(llvm::Function& kernel, llvm::ArrayRef<llvm::Function*> subroutines);

}  // namespace r600cl::frontend
