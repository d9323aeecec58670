#include "compiler/protocol/options.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include <fmt/format.h>

namespace r600cl::compiler {
namespace {

constexpr auto kClangFlags = std::to_array<std::string_view>({
    "-w",
    "-cl-single-precision-constant",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
});

constexpr auto kVersions = std::to_array<std::pair<std::string_view, unsigned>>(
    {{"CL1.0", 100}, {"CL1.1", 110}, {"CL1.2", 120}, {"CL2.0", 200}, {"CL3.0", 300}});

// These ask for what happens anyway, or only give leave.
constexpr auto kIdleFlags = std::to_array<std::string_view>(
    {"-cl-denorms-are-zero", "-cl-strict-aliasing", "-cl-uniform-work-group-size",
     "-cl-no-subgroup-ifp", "-g", "-O", "-O1", "-O2", "-O3", "-O4", "-O5", "-fno-alias",
     "-save-temps"});

// With these, AMD's driver chose the sections of its binaries, and where to keep temporary files.
constexpr auto kIdlePrefixes =
    std::to_array<std::string_view>({"-fbin-", "-fno-bin-", "-save-temps="});

bool is_one_of(std::string_view word, std::span<const std::string_view> list) {
  return std::ranges::find(list, word) != list.end();
}

bool is_space(char c) { return c == ' ' || c == '\0' || (c >= '\t' && c <= '\r'); }

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_character(char c) {
  return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {}

  std::optional<std::string> next() {
    while (!rest_.empty() && is_space(rest_.front())) take(1);
    if (rest_.empty()) return std::nullopt;
    std::string word;
    while (!rest_.empty() && !is_space(rest_.front())) append_piece(word);
    return word;
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool at_escape(std::string_view escapable) const {
    return rest_.size() > 1 && rest_[0] == '\\' && escapable.find(rest_[1]) != escapable.npos;
  }

  void append_piece(std::string& word) {
    if (at_escape("\\\"' ")) {
      word += take(2).back();
    } else if (rest_.front() == '"') {
      append_double_quoted(word);
    } else if (rest_.front() == '\'') {
      append_single_quoted(word);
    } else {
      word += take(1);
    }
  }

  void append_double_quoted(std::string& word) {
    take(1);
    while (!rest_.starts_with('"')) {
      if (rest_.empty()) throw OptionError("the build options have a \" that is never closed");
      word += take(at_escape("\\\"") ? 2 : 1).back();
    }
    take(1);
  }

  void append_single_quoted(std::string& word) {
    const bool in_value = word.find('=') != word.npos;
    const size_t close = rest_.find('\'', 1);
    // Within a word, as in /home/o'brien, it is an apostrophe.
    const bool opens = word.empty() || in_value || word == "-I" || word == "-D";
    if (!opens) {
      word += take(1);
    } else if (close == rest_.npos) {
      throw OptionError("the build options have a ' that is never closed");
    } else if (in_value && (close == 2 || (rest_[1] == '\\' && close <= 5))) {
      word += take(close + 1);
    } else {
      word += take(close + 1).substr(1, close - 1);
    }
  }

  std::string_view rest_;
};

// The rest of a word such as -Ifolder, or else the next word.
std::string value_of(const std::string& option, Words& words) {
  if (option.size() > 2) return option.substr(2);
  std::optional<std::string> value = words.next();
  if (!value) throw OptionError(fmt::format("the build option '{}' needs a value", option));
  return *std::move(value);
}

BuildOptions::Macro parse_macro(const std::string& option, Words& words) {
  BuildOptions::Macro macro{.text = value_of(option, words), .undefine = option[1] == 'U'};
  const std::string name = macro.text.substr(0, macro.text.find_first_of("=("));
  if (name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, is_name_character)) {
    throw OptionError(fmt::format("the build option '{}' needs the name of a macro, not '{}'",
                                  option.substr(0, 2), macro.text));
  }
  return macro;
}

bool is_warning_flag(std::string_view word) {
  return word.size() > 2 && word.starts_with("-W") && std::ranges::all_of(word, [](char c) {
           return is_name_character(c) || c == '-' || c == '=' || c == '#';
         });
}

bool is_idle(std::string_view word) {
  return is_one_of(word, kIdleFlags) ||
         std::ranges::any_of(kIdlePrefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

unsigned parse_version(std::string_view option) {
  for (const auto& [name, version] : kVersions) {
    if (option.substr(option.find('=') + 1) == name) return version;
  }
  throw OptionError(fmt::format("'{}': use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0", option));
}

void add_option(BuildOptions& options, const std::string& word, Words& words) {
  if (word.starts_with("-D") || word.starts_with("-U")) {
    options.macros.push_back(parse_macro(word, words));
  } else if (word.starts_with("-I")) {
    options.include_directories.push_back(value_of(word, words));
  } else if (is_one_of(word, kClangFlags) || is_warning_flag(word)) {
    options.flags.push_back(word);
  } else if (word == "-cl-opt-disable" || word == "-O0") {
    options.optimize = false;
  } else if (word == kWithoutDoubles) {
    options.allows_doubles = false;
  } else if (word.starts_with("-cl-std=")) {
    options.version = parse_version(word);
  } else if (!word.empty() && !is_idle(word)) {
    throw OptionError(
        fmt::format("unknown build option '{}'{}", word,
                    word.starts_with('-') ? "" : "; a path or a value with spaces needs quotes"));
  }
}

}  // namespace

BuildOptions parse_options(std::string_view text) {
  BuildOptions options;
  Words words(text);
  while (const std::optional<std::string> word = words.next()) add_option(options, *word, words);
  return options;
}

LinkOptions parse_link_options(std::string_view text) {
  LinkOptions options;
  BuildOptions ignored;
  bool enables_link_options = false;
  Words words(text);
  while (const std::optional<std::string> word = words.next()) {
    if (word == "-create-library") {
      options.create_library = true;
    } else if (word == "-enable-link-options") {
      enables_link_options = true;
    } else if (word != "-cl-no-signed-zeroes") {  // as the specification spells it for the linker
      add_option(ignored, *word, words);
    }
  }
  if (enables_link_options && !options.create_library) {
    throw OptionError("'-enable-link-options' needs '-create-library'");
  }
  return options;
}

}  // namespace r600cl::compiler
