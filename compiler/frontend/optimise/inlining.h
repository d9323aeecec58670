// The hardware has no call stack worth the name, so every function is inlined, `noinline` or not.
#pragma once

#include <llvm/IR/Function.h>

namespace r600cl::frontend {

// The functions that `kernel` calls, however indirectly, and itself. Throws ProgramError for
// recursion, a function without a body, or a kernel that inlining would make too large.
std::vector<llvm::Function*> reachable_functions(llvm::Function& kernel);

// Inlines these calls, the calls that they bring with them, and so on. Working from the top down
// copies each instruction once, and lets constant arguments prune what is copied.
void inline_calls(std::vector<llvm::CallBase*> calls);
void inline_all(llvm::Function& kernel);

}  // namespace r600cl::frontend
