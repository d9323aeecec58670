// Build options are parsed or refused, and what was parsed means the same when written in quotes.
#include <cstdlib>

#include <fmt/format.h>

#include "compiler/protocol/options.h"
#include "support/types.h"

namespace {

using namespace r600cl::compiler;

std::string in_quotes(std::string_view word) {
  std::string text = " \"";
  for (const char c : word) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

std::string spell(const BuildOptions& options) {
  std::string text = options.optimize ? "" : "-cl-opt-disable";
  if (!options.allows_doubles) text += fmt::format(" {}", kWithoutDoubles);
  if (const auto version = options.version)
    text += fmt::format(" -cl-std=CL{}.{}", *version / 100, *version / 10 % 10);
  for (const auto& macro : options.macros) {
    text += (macro.undefine ? " -U" : " -D") + in_quotes(macro.text);
  }
  for (const std::string& path : options.include_directories) text += " -I" + in_quotes(path);
  for (const std::string& flag : options.flags) text += " " + flag;
  return text;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const r600cl::u8* data, size_t size) {
  BuildOptions options;
  try {
    options = parse_options({reinterpret_cast<const char*>(data), size});
  } catch (const OptionError&) {
    return 0;
  }
  if (parse_options(spell(options)) != options) std::abort();
  return 0;
}
