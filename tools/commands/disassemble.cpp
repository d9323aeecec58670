#include "hardware/isa/disassemble.h"

#include <charconv>
#include <sstream>

#include <fmt/format.h>

#include "compiler/client/compiler.h"
#include "support/source_text.h"
#include "tools/commands/commands.h"
#include "tools/commands/listing.h"
#include "tools/common/chips.h"
#include "tools/common/files.h"
#include "tools/common/report.h"

namespace r600cl::tool {
namespace {

std::vector<u32> parse_dwords(std::string_view text, const std::string& file) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<u32> dwords;
  size_t number = 0;
  for (const std::string_view whole_line : split_lines(text)) {
    ++number;
    std::string line(whole_line.substr(0, whole_line.find_first_of("#;")));
    std::ranges::replace(line, ',', ' ');
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      const char* end = word.data() + word.size();
      const char* digits = word.data() + (word.starts_with("0x") || word.starts_with("0X") ? 2 : 0);
      const auto parsed = std::from_chars(digits, end, dwords.emplace_back(), 16);
      if (parsed.ec != std::errc() || parsed.ptr != end) {
        throw std::runtime_error(fmt::format(
            "{}:{}: '{}' is not a hexadecimal dword. For OpenCL C, use `r600cl compile`.", file,
            number, excerpt_of(word)));
      }
    }
  }
  return dwords;
}

void print_dwords(const std::vector<u32>& dwords, const hw::Chip& chip, bool as_json) {
  const auto decoded = hw::decode_program(dwords, hw::isa_of(chip));
  if (const auto* violation = std::get_if<hw::Violation>(&decoded)) {
    throw std::runtime_error("the dwords are no program: " + violation->message());
  }
  const std::string listing = hw::disassemble(std::get<hw::Program>(decoded));
  write_file("-", as_json ? json_text({{"chip", chip.name}, {"listing", listing}}) : listing);
}

void print_binary(std::string_view contents, const DisassembleOptions& options) {
  const std::span bytes(reinterpret_cast<const u8*>(contents.data()), contents.size());
  std::string reason;
  for (const hw::Chip& chip : hw::all_chips()) {
    reason = compiler::check_binary(bytes, chip.family);
    if (!reason.empty()) continue;
    const compiler::BuildResult result =
        compiler::build_from_binary(bytes, "", chip.family, compiler::Annotation::Lines);
    if (!result.ok()) throw std::runtime_error(result.log);
    return print_listing(*result.program, options.kernel, options.json);
  }
  throw std::runtime_error(options.file + ": " + reason);
}

}  // namespace

int disassemble(const DisassembleOptions& options) {
  const hw::Chip& chip = named_chip(options.chip.empty() ? "cedar" : options.chip);
  const std::string contents = read_file(options.file);
  if (contents.find('\0') != std::string::npos) {
    print_binary(contents, options);
  } else if (!options.kernel.empty()) {
    throw UsageError("--kernel needs a program binary; dwords have no names");
  } else {
    print_dwords(parse_dwords(contents, options.file), chip, options.json);
  }
  return 0;
}

}  // namespace r600cl::tool
