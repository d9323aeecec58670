// Images and samplers have no value at run time: the instructions that use them name a resource
// and a hardware sampler. So each is a handle, which inlining carries to its uses.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

llvm::Value* argument_handle(llvm::IRBuilder<>& builder, llvm::Type* type, unsigned argument_index);

// Answers the library's questions about images and samplers, once everything is inlined and in
// registers. A sampler's slot is left as its handle.
void resolve_handles(Kernel& kernel);

// Gives hardware samplers to those that are still used after optimising.
void assign_samplers(Kernel& kernel);

}  // namespace r600cl::frontend
