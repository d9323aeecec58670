// What a program is built from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hardware/family.h"

namespace r600cl::compiler {

// A path that the preprocessor tried. One that led nowhere matters too: a file that appears there
// hides one further along the search path.
struct IncludedFile {
  std::string path;  // as it was asked for, so perhaps relative to the working directory
  std::optional<std::string> contents;

  bool operator==(const IncludedFile&) const = default;
};

struct Recipe {
  hw::Family family{};
  std::string source;
  std::string options;  // with R600CL_BUILD_OPTIONS
  std::string file_name;
  std::vector<IncludedFile> files;

  bool operator==(const Recipe&) const = default;
};

}  // namespace r600cl::compiler
