#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include <fmt/format.h>

#include "compiler/backend/ir/syntax.h"
#include "compiler/backend/ir/text.h"
#include "support/types.h"

namespace r600cl::backend::ir {
namespace {

constexpr u32 kMaxDepth = 1000;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Function function() {
    function_.body = region(0);
    if (!rest_.empty()) fail("a '}' closes nothing");
    return std::move(function_);
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw ParseError(fmt::format("line {}: {}", line_, problem));
  }

  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    if (rest_.starts_with('#')) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool accept(std::string_view token) {
    peek();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    line_ += token == "\n" ? 1 : 0;
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected '{}'", token));
  }

  bool at_line_end() { return peek() == '\n' || peek() == ';' || peek() == '}' || rest_.empty(); }

  std::string_view word() {
    peek();
    const auto end =
        std::ranges::find_if(rest_, [](char c) { return !is_letter(c) && !is_digit(c); });
    const std::string_view text(rest_.begin(), end);
    if (text.empty()) fail("expected a word");
    rest_.remove_prefix(text.size());
    return text;
  }

  std::string_view suffix() {
    expect(".");
    return word();
  }

  template <typename T>
  T known(std::optional<T> found, std::string_view name) const {
    if (!found) fail(fmt::format("'{}' is unknown", name));
    return *found;
  }

  template <typename T>
  T suffix_among(std::span<const std::string_view> names) {
    const std::string_view name = suffix();
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) fail(fmt::format("'{}' is unknown", name));
    return static_cast<T>(found - names.begin());
  }

  u8 element_bytes() {
    static constexpr std::array<std::string_view, 3> kBits{"8", "16", "32"};
    return 1 << suffix_among<u8>(kBits);
  }

  // An integer, or the bits of a float.
  u32 number() {
    const bool negative = accept("-");
    const int base = accept("0x") ? 16 : 10;
    const char* const begin = rest_.data();
    const char* const end = begin + rest_.size();
    u32 bits = 0;
    auto parsed = std::from_chars(begin, end, bits, base);
    if (base == 10 && parsed.ptr != end && *parsed.ptr == '.') {
      float real = 0;
      parsed = std::from_chars(begin, end, real);
      bits = std::bit_cast<u32>(negative ? -real : real);
    } else if (negative) {
      bits = -bits;
    }
    if (parsed.ec != std::errc()) fail("expected a number of 32 bits");
    rest_ = {parsed.ptr, end};
    return bits;
  }

  Value value() {
    expect("%");
    const auto [entry, is_new] = values_.try_emplace(word());
    if (is_new) entry->second = function_.new_value();
    return entry->second;
  }

  Operand bare_operand() {
    if (peek() == '%') return value();
    if (accept("undef")) return kUndefined;
    return peek() == 'c' ? constant(parameter()) : literal(number());
  }

  Operand operand() {
    const bool neg = peek() == '-' && rest_.size() > 1 && !is_digit(rest_[1]) && accept("-");
    const bool abs = accept("|");
    const bool bracketed = neg && accept("(");
    Operand result = bare_operand();
    if (bracketed) expect(")");
    if (abs) expect("|");
    result.neg = neg;
    result.abs = abs;
    return result;
  }

  std::vector<Operand> operands() {
    std::vector<Operand> list{operand()};
    while (accept(",")) list.push_back(operand());
    return list;
  }

  std::vector<Operand> passed() {
    if (!accept("(")) return {};
    std::vector<Operand> list = operands();
    expect(")");
    return list;
  }

  std::vector<Operand> passed(size_t count) {
    std::vector<Operand> list = passed();
    if (list.size() != count) fail(fmt::format("expected {} values in brackets", count));
    return list;
  }

  Condition condition() {
    const std::string_view name = word();
    Condition test{.compare = known(hw::find_alu_op(name), name)};
    test.operands[0] = operand();
    expect(",");
    test.operands[1] = operand();
    return test;
  }

  static Access access(Space space, u8 bytes) {
    return {.space = space, .element_bytes = bytes, .alignment = bytes};
  }

  Operation operation(std::string_view name) {
    if (name == "indexed") return Indexed{};
    if (name == "clock") return Clock{};
    if (name == "barrier") return Barrier{};
    if (name == "wait_ack") return WaitAck{};
    if (name == "fence") return Fence{};
    if (name == "divide") return Divide{};
    if (name == "fetch") return Fetch{.element_bytes = element_bytes()};
    if (name == syntax::kInputs[0] || name == syntax::kInputs[1]) {
      return Input{name == syntax::kInputs[0] ? Input::Source::LocalId : Input::Source::GroupId,
                   suffix_among<u8>(syntax::kDimensions)};
    }
    if (name == "tex" || name == "rat" || name == "lds") {
      const std::string_view op = suffix();
      if (name == "tex") return Texture{.op = known(hw::find_tex_op(op), op)};
      if (name == "rat") return Rat{.op = known(hw::find_rat_op(op), op)};
      return Lds{.op = known(hw::find_lds_op(op), op)};
    }
    if (name == "load" || name == "store" || name == "atomic") {
      const auto space = suffix_among<Space>(syntax::kSpaces);
      if (name == "load") return Load{access(space, element_bytes())};
      if (name == "store") return Store{access(space, element_bytes())};
      return Atomic{access(space, 4), suffix_among<AtomicOp>(syntax::kAtomics)};
    }
    const hw::AluOp op = known(hw::find_alu_op(name), name);
    return hw::info(op).is_wide() ? Operation(WideAlu{op}) : Alu{op};
  }

  void attribute(Operation& target) {
    const std::string_view given = word();
    bool found = false;
    syntax::for_each_attribute(target, [&]<typename T>(const char* name, T& field, u32) {
      if (given != name) return;
      found = true;
      u32 bits = 1;
      if (!std::is_same_v<T, bool>) {
        expect("=");
        bits = number();
      }
      if (bits > std::numeric_limits<T>::max()) fail(fmt::format("{} is too large", name));
      field = static_cast<T>(bits);
    });
    if (!found) fail(fmt::format("'{}' is unknown", given));
  }

  Instruction instruction(std::string_view name, const std::vector<Value>& results) {
    Instruction parsed{.operation = operation(name), .origin = origin_};
    const bool has_none = at_line_end() || parsed.is<Fence>() || parsed.is<Barrier>();
    const std::vector<Operand> sources = has_none ? std::vector<Operand>() : operands();
    if (sources.size() > hw::kMaxOperandDwords || results.size() > 4)
      fail("too many operands or results");
    for (const Operand source : sources) parsed.operands.push_back(source);
    for (const Value result : results) parsed.results.push_back(result);
    while (!at_line_end()) attribute(parsed.operation);
    return parsed;
  }

  Region braced(u32 depth) {
    if (depth == kMaxDepth) fail("nested too deeply");
    expect("{");
    Region nodes = region(depth + 1);
    expect("}");
    return nodes;
  }

  If branch(const std::vector<Value>& results, u32 depth) {
    const Origin origin = origin_;
    If parsed{.condition = condition(), .then_region = braced(depth), .origin = origin};
    const std::vector<Operand> then_values = passed(results.size());
    if (accept("else")) parsed.else_region = braced(depth);
    const std::vector<Operand> else_values = passed(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      parsed.phis.push_back({results[i], then_values[i], else_values[i]});
    }
    return parsed;
  }

  Loop loop(const std::vector<Value>& results, u32 depth) {
    Loop parsed{.results = results};
    if (accept("(")) {
      do {
        const Value result = value();
        expect("=");
        parsed.phis.push_back({.result = result, .initial = operand()});
      } while (accept(","));
      expect(")");
    }
    if (accept("max_trips=")) parsed.max_trips = number();
    parsed.is_short = accept("short");
    parsed.body = braced(depth);
    const std::vector<Operand> next = passed(parsed.phis.size());
    for (size_t i = 0; i < next.size(); ++i) parsed.phis[i].next = next[i];
    return parsed;
  }

  u32 parameter() {
    expect("c[");
    const u32 dword = number();
    expect("]");
    return dword;
  }

  void assumption() {
    Assumption& assumed = function_.assumptions[parameter()];
    if (accept("min=")) assumed.min = number();
    if (accept("max=")) assumed.max = number();
    if (accept("align=")) assumed.alignment = number();
  }

  void statement(Region& nodes, u32 depth) {
    std::vector<Value> results;
    if (peek() == '%') {
      do results.push_back(value());
      while (accept(","));
      expect("=");
    }
    const std::string_view name = word();
    if (name == "if") {
      nodes.emplace_back(branch(results, depth));
    } else if (name == "loop") {
      nodes.emplace_back(loop(results, depth));
    } else if (name == "break" && results.empty()) {
      nodes.emplace_back(Break{condition(), passed(), origin_});
    } else if (name == "line" && results.empty()) {
      origin_.line.file = number();
      expect(",");
      origin_.line.number = number();
      function_.has_lines = true;
    } else if (name == "private" && results.empty()) {
      function_.private_bytes = number();
    } else if (name == "assume" && results.empty()) {
      assumption();
    } else if (name == "table" && results.empty()) {
      const u32 pointer = parameter();
      expect(",");
      function_.tables.push_back({pointer, number()});
    } else if (name == "host" && results.empty()) {
      const u32 dword = parameter();
      expect("=");
      function_.uniforms.push_back({dword, instruction(word(), {})});
    } else if (name == "array" && results.empty()) {
      const u32 address = number();
      expect(",");
      function_.private_arrays.push_back({address, number()});
    } else {
      if (nodes.empty() || !std::holds_alternative<Block>(nodes.back()))
        nodes.emplace_back(Block{});
      std::get<Block>(nodes.back()).instructions.push_back(instruction(name, results));
    }
    if (!at_line_end()) fail("expected the end of the line");
  }

  Region region(u32 depth) {
    Region nodes;
    while (true) {
      while (accept("\n") || accept(";")) {
      }
      if (at_line_end()) return nodes;
      statement(nodes, depth);
    }
  }

  std::string_view rest_;
  u32 line_ = 1;
  Function function_;
  Origin origin_;  // of what follows
  std::unordered_map<std::string_view, Value> values_;
};

}  // namespace

Function parse(std::string_view text) { return Parser(text).function(); }

}  // namespace r600cl::backend::ir
