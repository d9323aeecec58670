// Clang: from OpenCL C to LLVM IR that no pass has touched.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include "compiler/binary/recipe.h"
#include "compiler/protocol/options.h"

namespace r600cl::frontend {

struct Parsed {
  std::unique_ptr<llvm::Module> module;  // null after an error
  std::string log;
  bool reads_clock = false;
  llvm::StringMap<std::string> locations;  // "FILE:LINE:COLUMN" of each function and variable
};

// With `read_disk`, the included files are added to the recipe; without, they come from it.
Parsed parse(compiler::Recipe& recipe, const compiler::BuildOptions& options, bool read_disk,
             llvm::LLVMContext& context);

}  // namespace r600cl::frontend
