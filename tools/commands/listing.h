// What `compile` and `disassemble` share: choosing kernels, and listing their code.
#pragma once

#include "compiler/abi/program.h"

namespace r600cl::tool {

// What --kernel leaves of the program's kernels: all if the name is empty. Throws UsageError.
std::span<const compiler::Kernel> chosen_kernels(const compiler::Program& program,
                                                 const std::string& name);

// Prints the machine code of every variant of those kernels.
void print_listing(const compiler::Program& program, const std::string& kernel_name, bool as_json);

}  // namespace r600cl::tool
