// What the driver noted of its launches, in the form that support/profile_notes.h describes.
#pragma once

#include <istream>
#include <map>

#include "compiler/abi/source_lines.h"
#include "support/types.h"
#include "tools/common/report.h"

namespace r600cl::tool {

struct Notes {
  struct Code {
    std::vector<u32> words;
    std::vector<compiler::SourceLine> lines;  // whose files are indices into `sources`
  };
  struct Launch {
    std::string kernel;
    Json kind;         // its sizes, its variant, and why no faster one ran
    std::string code;  // a key of `codes`
  };

  std::vector<compiler::SourceFile> sources;
  std::map<std::string, Code> codes;
  std::map<std::string, Launch> launches;  // by the name under which the simulator counts them
};

Notes read_notes(std::istream& log);

}  // namespace r600cl::tool
