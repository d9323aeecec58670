// What Clang must be told for the extensions and habits of AMD's driver. None of it takes a name
// away from the program.
#pragma once

#include <string>

#include <clang/Frontend/CompilerInstance.h>

namespace r600cl::frontend {

// Clang's header, changed to declare printf in every version, but under a name of ours.
std::string with_own_printf(std::string_view header);

// Call this once the preprocessor exists, and before parsing.
void add_extensions(clang::CompilerInstance& clang);

}  // namespace r600cl::frontend
