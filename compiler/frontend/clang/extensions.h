// What Clang must be told for the extensions and habits of AMD's driver. None of it takes a name
// away from the program.
#pragma once

#include <clang/Frontend/CompilerInstance.h>

namespace r600cl::frontend {

// Call this once the preprocessor exists, and before parsing.
void add_extensions(clang::CompilerInstance& clang);

}  // namespace r600cl::frontend
