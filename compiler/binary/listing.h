#pragma once

#include <string>

#include "compiler/abi/program.h"

namespace r600cl::compiler {

// The machine code of each of a kernel's variants, under a line that says which launches it serves.
std::string listing_of(const Kernel& kernel, const hw::Chip& chip);

}  // namespace r600cl::compiler
