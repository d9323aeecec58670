// The order of the passes on our own IR.
#pragma once

#include "compiler/backend/ir/function.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/options.h"

namespace r600cl::backend {

// These validate the function after each pass, and throw InternalError with the pass's name.

// What all of a kernel's variants share.
void prepare(ir::Function& function, const Options& options);

// From there to ir::Level::Hardware, for launches whose buffers are `disjoint` or for any.
Wishes specialise(ir::Function& function, const Options& options, bool disjoint);

}  // namespace r600cl::backend
