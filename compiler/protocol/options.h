// The options of clBuildProgram. Only what is listed here reaches Clang, so that options can
// neither load a plug-in nor write a file.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace r600cl::compiler {

struct BuildOptions {
  struct Macro {
    std::string text;  // NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE
    bool undefine = false;

    bool operator==(const Macro&) const = default;
  };

  std::vector<Macro> macros;  // in order
  std::vector<std::string> include_directories;
  std::vector<std::string> flags;  // warnings, maths and the language version, as Clang spells them
  bool optimize = true;

  bool operator==(const BuildOptions&) const = default;
};

// Names the option that is wrong, and why.
class OptionError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// Words are split at white space. Quotes and backslashes keep a word together as they do in a
// shell, but nothing is expanded, and a character constant as in -DC='a' keeps its quotes.
BuildOptions parse_options(std::string_view text);

}  // namespace r600cl::compiler
