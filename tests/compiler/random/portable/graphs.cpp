// Labelled blocks are numbered in the order of the text. So every cycle has a goto to a lower
// number or the test of a loop, and as each of those spends fuel, the kernel ends.
#include <fmt/format.h>

#include "tests/compiler/random/dice.h"
#include "tests/compiler/random/portable/kernels.h"

namespace r600cl::test {
namespace {

using fmt::format;

class Graph {
 public:
  explicit Graph(u32 seed)
      : dice_(seed),
        blocks_(3 + dice_.below(dice_.one_in(16) ? 16 : 9)),
        is_nested_(dice_.one_in(2)) {}

  // The statements, of which the last is labelled `end`.
  std::string write() {
    std::string text = jump(false);
    text += sequence(blocks_, {});
    return text + "end:;\n";
  }

 private:
  struct Scope {
    bool in_loop = false;
    u32* cases = nullptr;  // how many the innermost switch has so far
  };

  std::string variable() { return dice_.pick({"a", "b", "c"}); }

  std::string value() {
    const std::string x = variable();
    const std::string y = variable();
    const u32 number = dice_.below(32);
    return dice_.pick({format("({} >> {})", x, number / 2), format("({} + {})", x, y),
                       format("({} ^ {} >> 3)", x, y), format("({} * {}u)", x, (2 * number) + 3),
                       format("in[{} % {}]", x, kInputs), format("(id + {}u)", number),
                       format("(argument >> {})", number)});
  }

  std::string condition() {
    const std::string x = value();
    const std::string y = value();
    return dice_.pick({format("{} & 1", x), format("{} & 6", x), format("{} < {}", x, y),
                       format("{} % 3 == 1", x), format("({} & 1) && ({} & 2)", x, y)});
  }

  std::string statement() {
    const std::string x = variable();
    const std::string y = value();
    switch (dice_.below(10)) {
      case 0: return format("out[{}] += {};\n", 4 + dice_.below(4), y);
      case 1: return format("table[{} & 3] ^= {};\n", x, y);
      case 2: return format("wide += (ulong){} << 20;\n", y);
      case 3: return "{ uint t = a; a = b; b = c; c = t; }\n";
      case 4: return format("{} = {};\n", x, y);
      default: return format("{0} = {0} * 5 + {1};\n", x, y);
    }
  }

  // To one, two or more places.
  std::string jump(bool may_end) {
    bool goes_back = false;
    const auto go = [&] {
      const u32 target = dice_.below(may_end ? blocks_ + 1 : blocks_);
      goes_back |= target < next_;
      return target == blocks_ ? "goto end;" : format("goto block{};", target);
    };
    const u32 form = dice_.one_in(16) ? 0 : 1 + dice_.below(7);
    std::string text;
    if (form == 0) {
      text = go();
    } else if (form < 6) {
      text = format("if ({}) ", condition());
      text += go();
      if (form > 2) text += " else " + go();
    } else {
      const u32 ways = 2 + dice_.below(4);
      text = format("switch ({} % {}) {{", value(), ways + 1);
      for (u32 way = 0; way < ways; ++way) text += format(" case {}: {}", way, go());
      text += form == 6 ? " }" : " default: " + go() + " }";
    }
    if (!goes_back) return text + "\n";
    return dice_.one_in(2) ? format("if (--fuel < 0) goto end;\n{}\n", text)
                           : format("if (--fuel >= 0) {{ {} }}\n", text);
  }

  std::string block(const Scope& scope) {
    std::string text = format("block{}:;\n", next_++);
    if (scope.cases != nullptr && !dice_.one_in(3)) text += format("case {}:;\n", (*scope.cases)++);
    if (!dice_.one_in(5)) text += format("path = path * 31 + {};\n", next_);
    for (u32 count = dice_.below(3); count > 0; --count) text += statement();
    if (scope.in_loop && dice_.one_in(3)) {
      const char* leave = dice_.pick({"break", "continue"});
      text += format("if ({}) {};\n", condition(), leave);
    }
    return dice_.one_in(is_nested_ ? 2 : 8) ? text : text + jump(dice_.one_in(2));
  }

  std::string compound(u32 blocks, Scope scope) {
    const u32 form = dice_.below(4);
    const std::string test = form == 3 ? value() : condition();
    u32 cases = 0;
    if (form < 2) scope.in_loop = true;
    if (form == 3) scope.cases = &cases;
    const u32 in_else = form == 2 ? dice_.below(blocks) : 0;
    const std::string body = sequence(blocks - in_else, scope);
    switch (form) {
      case 0: return format("while (--fuel >= 0 && ({})) {{\n{}}}\n", test, body);
      case 1: return format("do {{\n{}}} while (({}) && --fuel >= 0);\n", body, test);
      case 2:
        return format("if ({}) {{\n{}}} else {{\n{}}}\n", test, body, sequence(in_else, scope));
      default: return format("switch ({} % {}) {{\n{}}}\n", test, cases + 1, body);
    }
  }

  std::string sequence(u32 blocks, const Scope& scope) {
    std::string text;
    while (blocks > 0) {
      const bool nests = is_nested_ && dice_.one_in(2);
      const u32 taken = nests ? 1 + dice_.below(blocks) : 1;
      text += nests ? compound(taken, scope) : block(scope);
      blocks -= taken;
    }
    return text;
  }

  Dice dice_;
  u32 blocks_;
  bool is_nested_;
  u32 next_ = 0;
};

}  // namespace

std::string random_graph(u32 seed) {
  return format(R"(
typedef uint Argument{0};
kernel void k{0}(global uint* out, global const uint* in, uchar salt, Argument{0} argument) {{
const uint id = get_global_id(0);
uint a = in[id], b = in[id + {1}], c = salt, path = 0, table[4] = {{1, 2, 3, 4}};
ulong wide = 0;
int fuel = 8 + id % 16;
out += id * {2};
{3}out[0] = path;
out[1] = a + 3 * b + 5 * c;
out[2] = table[id & 3];
out[3] = wide >> 24;
}}
)",
                seed, kItems, kOutputsPerItem, Graph(seed).write());
}

}  // namespace r600cl::test
