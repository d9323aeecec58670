// Lays a kernel's arguments out in constant buffer 0, and has the kernel read them from there.
#pragma once

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

// Replaces Clang's kernel by one whose only parameters point into the slab. For now, a __local
// argument becomes a variable without a definition, so that LLVM knows it to overlap no other; and
// an image or a sampler becomes a handle (images.h).
Kernel lower_arguments(llvm::Function& original);

// `restrict` speaks of one work-item's pointers, but LLVM takes noalias to mean that nobody else
// writes the memory, and would move a load across a barrier. So it is dropped from a kernel that
// has a barrier or a fence, which must be inlined by now.
void distrust_restrict(Kernel& kernel);

// Sets Argument::written, and marks the other parameters readonly.
void find_written_arguments(Kernel& kernel);

}  // namespace r600cl::frontend
