// Reading values of any type from constant buffer 0, which offers only dwords.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/abi/program.h"
#include "support/types.h"

namespace r600cl::frontend {

llvm::Value* read_parameter(llvm::IRBuilder<>& builder, llvm::Type* type, u32 offset);

// A pointer into constant buffer 0. Struct arguments are read through these while LLVM optimises,
// so that one that is never changed needs no copy in private memory.
llvm::Constant* parameter_pointer(llvm::Module& module, u32 offset);

// Turns what is read through such pointers into calls of __r600_parameter.
void lower_parameter_pointers(llvm::Function& kernel);

}  // namespace r600cl::frontend
