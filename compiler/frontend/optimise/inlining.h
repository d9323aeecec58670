// The hardware has no call stack worth the name, so functions are inlined, `noinline` or not.
// sharing.h has the exception.
#pragma once

#include <llvm/IR/Function.h>

namespace r600cl::frontend {

// The functions that `kernel` calls, however indirectly, and itself, callees first. Throws
// ProgramError for recursion, a function without a body, or a kernel that inlining would make too
// large.
std::vector<llvm::Function*> reachable_functions(llvm::Function& kernel);

// Returns the calls that the body brings with it.
std::vector<llvm::CallBase*> inline_call(llvm::CallBase& call);

// Is offered each call, and tells whether it has put something else in its place.
using Substitute = llvm::function_ref<bool(llvm::CallBase&)>;

// Inlines these calls, the calls that they bring with them, and so on. Working from the top down
// copies each instruction once, and lets constant arguments prune what is copied.
void inline_calls(std::vector<llvm::CallBase*> calls, Substitute substitute = {});
void inline_all(llvm::Function& function, Substitute substitute = {});

}  // namespace r600cl::frontend
