// Clang describes a function to LLVM as if it were C. This corrects what that would let LLVM's
// passes assume or attempt, and so must come before any of them.
#pragma once

#include <llvm/IR/Function.h>

namespace r600cl::frontend {

// For a kernel, and each function of the program that it calls.
void prepare_function(llvm::Function& function);

// The counts of `#pragma unroll N` multiply in a nest. Once calls are inlined, this drops those
// that would make a loop huge.
void bound_nested_unrolling(llvm::Function& function);

}  // namespace r600cl::frontend
