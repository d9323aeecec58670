// Lowers printf to a record in a buffer (compiler/abi/printf.h):
//
//   n = printf(format, x);     at = atomic_add(&header.reserved, 12);
//                              if (at fits) records[at] = {signature, format, x}, n = 0;
//                              else atomic_min(&header.limit, at), n = -1;
#pragma once

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

// Has a printf that the program declares and does not define stand for the built-in one.
void adopt_declared_printf(llvm::Module& module);

// If the kernel, with its calls inlined, calls printf, this replaces its function by one that also
// takes the buffer. Busy waits must have been found by now, or these atomics could pass for polls.
void lower_printf(Kernel& kernel);

}  // namespace r600cl::frontend
