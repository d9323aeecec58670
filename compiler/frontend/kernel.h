#pragma once

#include <llvm/IR/Function.h>

#include "compiler/abi/program.h"

namespace r600cl::frontend {

// A kernel on its way through the front end, whose passes fill in all of `info` but the variants.
struct Kernel {
  llvm::Function* function = nullptr;
  compiler::Kernel info;
};

}  // namespace r600cl::frontend
