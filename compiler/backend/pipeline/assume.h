// What is worth assuming about the launches that a kernel's fastest variant serves.
#pragma once

#include <span>
#include <vector>

#include "compiler/abi/program.h"
#include "compiler/backend/ir/function.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/options.h"

namespace r600cl::backend {

// Assumptions that most launches meet, and that make this function faster.
std::vector<compiler::ParameterAssumption> usual_assumptions(ir::Function function,
                                                             const Options& options,
                                                             const StrideHints& hints);

// Lets the passes rely on them. The runtime must then check them at each launch.
void assume(ir::Function& function, std::span<const compiler::ParameterAssumption> assumptions);

}  // namespace r600cl::backend
