#pragma once

#include <string>

#include "compiler/backend/ir/function.h"

namespace r600cl::test {

// Imports the function @test of a module in LLVM's assembly language.
backend::ir::Function import_text(const std::string& module);

}  // namespace r600cl::test
