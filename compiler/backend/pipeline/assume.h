// What is worth assuming about the launches that a kernel's fastest variant serves.
#pragma once

#include <vector>

#include "compiler/backend/ir/function.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/options.h"
#include "compiler/binary/program.h"

namespace r600cl::backend {

// Adds assumptions that most launches meet, and returns what the runtime must check for them.
std::vector<compiler::ParameterLimit> assume_usual_launch(ir::Function& function,
                                                          const Options& options,
                                                          const Wishes& wishes);

}  // namespace r600cl::backend
