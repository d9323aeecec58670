// The arguments that Clang's front end gets.
#pragma once

#include <string>
#include <vector>

#include "compiler/binary/recipe.h"
#include "compiler/protocol/options.h"

namespace r600cl::frontend {

// Without the source's name and the folders of -I.
std::vector<std::string> clang_arguments(const compiler::BuildOptions& options,
                                         const compiler::Recipe& recipe);

}  // namespace r600cl::frontend
