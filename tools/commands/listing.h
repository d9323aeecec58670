#pragma once

#include "compiler/abi/program.h"

namespace r600cl::tool {

// Prints the machine code of every variant of every kernel.
void print_listing(const compiler::Program& program, bool as_json);

}  // namespace r600cl::tool
