// Keeps the work that is done under a lock inside the loop that takes the lock:
//
//   while (!done) if (atomic_xchg(lock, 1) == 0) { work(); atomic_xchg(lock, 0); done = true; }
//
// LLVM would see that the work is followed by the exit, and put it after the loop. There the lane
// that has the lock would wait for the rest of its wavefront, which waits for the lock.
#pragma once

#include <llvm/IR/Module.h>

namespace r600cl::frontend {

// Before any pass: the innermost loop around each exchange gets its exit conditions through
// llvm.annotation, which no pass looks into. finish_form takes that out again.
void hide_exits_of_locking_loops(llvm::Module& module);

}  // namespace r600cl::frontend
