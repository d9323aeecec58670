#pragma once

#include <llvm/IR/Function.h>

namespace r600cl::llvm_backend {

// Says in LLVM's own terms what the kernel's parameters and our intrinsics say in ours.
void adapt(llvm::Function& kernel);

}  // namespace r600cl::llvm_backend
