// Runs the files in cases/. Each holds cases of this form:
//
//   == what the case shows
//   passes: fold_offsets tidy
//   the function before
//   --
//   the function after, or "unchanged", or "error: " and a part of the message
//
// After `import`, the function before is LLVM's. A chip's name among the passes replaces Cedar.
#include <filesystem>
#include <sstream>

#include <gmock/gmock.h>

#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/validate.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/optimise/passes.h"
#include "hardware/isa/stack.h"
#include "tests/backend/llvm/import_text.h"
#include "tests/harness/files.h"

namespace r600cl::backend {
namespace {

struct Case {
  std::string name;
  std::string passes;
  std::string before;
  std::string after;
};

void PrintTo(const Case& example, std::ostream* out) { *out << example.name; }

std::vector<Case> read_cases() {
  std::vector<Case> cases;
  const std::filesystem::directory_iterator folder(test::source_path("tests/backend/cases"));
  for (const auto& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    std::istringstream lines(test::read_file(path));
    std::string* text = nullptr;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("== ")) {
        text = &cases.emplace_back(Case{.name = path.stem().string() + line.substr(2)}).before;
      } else if (line.starts_with("passes: ")) {
        cases.back().passes = line.substr(line.find(' '));
      } else if (line == "--") {
        text = &cases.back().after;
      } else if (!line.empty()) {
        *text += line + "\n";
      }
    }
  }
  return cases;
}

void run_pass(const std::string& name, ir::Function& f, const hw::Chip& chip) {
  const std::map<std::string, std::function<void()>> passes{
      {"simplify", [&] { simplify(f); }},
      {"remove_dead_code", [&] { remove_dead_code(f); }},
      {"tidy", [&] { simplify(f), remove_dead_code(f); }},
      {"promote_arrays", [&] { promote_arrays(f); }},
      {"resolve_aliasing", [&] { resolve_aliasing(f, false); }},
      {"resolve_disjoint", [&] { resolve_aliasing(f, true); }},
      {"convert_ifs", [&] { convert_ifs(f); }},
      {"fold_offsets", [&] { fold_offsets(f); }},
      {"extend_loads", [&] { extend_loads(f); }},
      {"delay_stores", [&] { delay_stores(f); }},
      {"merge_loads", [&] { merge_loads(f); }},
      {"bound_loops", [&] { bound_loops(f); }},
      {"repeat_trips", [&] { repeat_trips(f); }},
      {"speculate_loads", [&] { speculate_loads(f); }},
      {"hoist_invariants", [&] { hoist_invariants(f); }},
      {"sink_stores", [&] { sink_stores(f); }},
      {"reduce_strength", [&] { reduce_strength(f); }},
      {"unroll_loops", [&] { unroll_loops(f); }},
      {"combine_logic", [&] { combine_logic(f); }},
      {"combine_integers", [&] { combine_integers(f, chip); }},
      {"combine_floats", [&] { combine_floats(f); }},
      {"expand_arithmetic", [&] { expand_arithmetic(f, chip); }},
      {"wrap_long_loops", [&] { wrap_long_loops(f); }},
      {"order_memory", [&] { order_memory(f); }},
      {"pair_stores", [&] { pair_stores(f); }},
      {"limit_nesting", [&] { limit_nesting(f, chip, hw::safe_stack_size(chip, hw::Nesting{})); }},
      {"lower_memory", [&] { lower_memory(f, chip, true); }},
  };
  passes.at(name)();
}

std::string result_of(const Case& example) {
  std::istringstream words(example.passes);
  const bool imports = example.passes.starts_with(" import");
  ir::Function function = imports ? test::import_text(example.before) : ir::parse(example.before);
  if (imports) function.assumptions.clear();
  const hw::Chip* chip = &hw::chip_of(hw::Family::Cedar);
  EXPECT_EQ(ir::validate(function), std::nullopt);
  for (std::string word; words >> word;) {
    if (hw::find_chip(word) != nullptr) {
      chip = hw::find_chip(word);
    } else if (word != "import") {
      run_pass(word, function, *chip);
      EXPECT_EQ(ir::validate(function), std::nullopt) << "after " << word;
    }
  }
  return ir::print(function);
}

class Cases : public testing::TestWithParam<Case> {};

TEST_P(Cases, Rewrite) {
  const Case& example = GetParam();
  if (const std::string error = "error: "; example.after.starts_with(error)) {
    const std::string message =
        example.after.substr(error.size(), example.after.find('\n') - error.size());
    EXPECT_THAT([&] { result_of(example); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(message)));
    return;
  }
  const std::string& expected = example.after == "unchanged\n" ? example.before : example.after;
  const std::string result = result_of(example);
  EXPECT_TRUE(result == ir::print(ir::parse(expected))) << "== " << example.name << " gives\n"
                                                        << result << "--";
}

INSTANTIATE_TEST_SUITE_P(Text, Cases, testing::ValuesIn(read_cases()), [](const auto& named) {
  std::string name = named.param.name;
  std::ranges::replace_if(name, [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
});

}  // namespace
}  // namespace r600cl::backend
