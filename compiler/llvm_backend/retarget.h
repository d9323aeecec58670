// From the front end's SPIR to LLVM's R600 target, which numbers two address spaces otherwise.
#pragma once

#include <llvm/IR/Module.h>

namespace r600cl::llvm_backend {

// Copies the kernel into a module that has the R600 target's data layout.
llvm::Function& retarget(const llvm::Function& kernel, llvm::Module& module);

}  // namespace r600cl::llvm_backend
