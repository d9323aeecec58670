// Constant folding and range annotation of our intrinsics, of which LLVM knows nothing.
//
//   __r600_recip(4.0f)   =>   0.25f
#pragma once

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

// Worth repeating whenever optimising may have found new constants.
void fold_intrinsics(Kernel& kernel, const hw::Chip& chip);

}  // namespace r600cl::frontend
