// What we know of our intrinsics and LLVM does not: their ranges, and their values for constants.
#pragma once

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

// Worth repeating whenever optimising may have found new constants.
void fold_intrinsics(Kernel& kernel, const hw::Chip& chip);

}  // namespace r600cl::frontend
