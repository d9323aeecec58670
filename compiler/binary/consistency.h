#pragma once

#include "compiler/abi/program.h"

namespace r600cl::compiler {

// Throws FormatError unless every offset, index and size lies within the limits of abi.h, so that
// the runtime can use them unchecked. The machine code is not examined.
void check_consistency(const Program& program);

}  // namespace r600cl::compiler
