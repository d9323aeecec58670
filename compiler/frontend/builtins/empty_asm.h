// An `asm` statement without instructions is a fence for the compiler:
//
//   asm("" : "+r"(x) :: "memory");     x keeps its value, and there is a mem_fence
#pragma once

#include <llvm/IR/Module.h>

namespace r600cl::frontend {

// Leaves those with instructions, which are refused if a kernel reaches them.
void lower_empty_asm(llvm::Module& module);

}  // namespace r600cl::frontend
