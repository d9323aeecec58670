// The version of OpenCL C and the extensions that a source sees, as Clang must be told them.
#pragma once

#include <string>
#include <vector>

#include "compiler/protocol/options.h"

namespace r600cl::frontend {

inline constexpr unsigned kOpenClC30 = 300;

// `for_opencl_1_1` is the recipe's.
std::vector<std::string> dialect_arguments(const compiler::BuildOptions& options,
                                           bool for_opencl_1_1);

}  // namespace r600cl::frontend
