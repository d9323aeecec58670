// The last step to the form that compiler/library/intrinsics.h promises the back ends.
#pragma once

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

// Spells out what LLVM has intrinsics for and the back ends do not, and drops its hints. No
// InstCombine may follow, as it would bring them back. Throws ProgramError for what is left over.
void finish_form(Kernel& kernel);

}  // namespace r600cl::frontend
