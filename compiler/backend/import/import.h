// From LLVM's IR to ours. This folder is all of the back end that sees LLVM.
#pragma once

#include "compiler/backend/ir/function.h"

namespace llvm {
class Function;
}

namespace r600cl::backend {

// `kernel` has the form that compiler/library/intrinsics.h describes, and may be changed.
ir::Function import_kernel(llvm::Function& kernel);

}  // namespace r600cl::backend
