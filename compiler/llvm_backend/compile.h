// LLVM's own R600 back end, chosen by R600CL_BACKEND=llvm. It is a witness for the simulator and
// the baseline for our own back end, so it gets the same optimised IR, and its code is left as it
// is.
#pragma once

#include "compiler/abi/program.h"

namespace llvm {
class Function;
}

namespace r600cl::llvm_backend {

// `kernel` has the form that compiler/library/intrinsics.h describes. Throws
// frontend::ProgramError where LLVM refuses; often it crashes instead.
compiler::Variant compile(llvm::Function& kernel, const hw::Chip& chip);

}  // namespace r600cl::llvm_backend
