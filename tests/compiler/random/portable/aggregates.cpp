// A type has functions that take it by value: one sums all that its members hold, and one changes
// some. Storing a struct or a vector of three may change its padding, so neither is stored where
// that is another member of a union.
#include <vector>

#include <fmt/format.h>

#include "tests/compiler/random/dice.h"
#include "tests/compiler/random/portable/kernels.h"

namespace r600cl::test {
namespace {

using fmt::format;

constexpr u32 kMaxDepth = 3;
// Past this many scalars, a type gets only small members.
constexpr size_t kManyScalars = 16;

struct Scalar {
  std::string path;  // from a value of the type, such as ".m1[2].s0"
  bool is_float = false;
  bool in_vector_of_three = false;
};

struct Type {
  std::string name;
  std::vector<Scalar> scalars;
  bool is_aggregate = false;
};

class Aggregates {
 public:
  explicit Aggregates(u32 seed) : dice_(seed), seed_(seed), is_misaligned_(seed % 3 == 0) {}

  // Defines it, after the types of its members.
  Type aggregate(u32 depth) {
    const bool is_union = dice_.one_in(2);
    Type type{.name = format("T{}_{}", seed_, types_++), .is_aggregate = true};
    std::string members, sums, changes;
    for (u32 i = 0, count = 1 + dice_.below(4); i < count; ++i) {
      const bool may_grow = type.scalars.size() < kManyScalars;
      const Type member = may_grow && depth < kMaxDepth && dice_.below(kMaxDepth + 1) > depth
                              ? aggregate(depth + 1)
                              : numbers(may_grow);
      const u32 elements =
          may_grow && member.scalars.size() <= 4 && dice_.one_in(4) ? 1 + dice_.below(4) : 0;
      members +=
          format(" {} m{}{};", member.name, i, elements != 0 ? format("[{}]", elements) : "");
      for (u32 element = 0; element < std::max(elements, 1U); ++element) {
        const std::string path = elements != 0 ? format(".m{}[{}]", i, element) : format(".m{}", i);
        const bool is_passed_on = member.is_aggregate && !dice_.one_in(3);
        if (is_passed_on) sums += format("  h = h * 33 + sum_{}(v{});\n", member.name, path);
        if (is_passed_on && !is_union)
          changes += format("  v{0} = change_{1}(v{0}, x);\n", path, member.name);
        for (Scalar scalar : member.scalars) {
          scalar.path = path + scalar.path;
          if (!is_passed_on) sums += format("  h = h * 33 + {};\n", bits_of(scalar));
          type.scalars.push_back(scalar);
        }
      }
    }
    const Scalar& changed = type.scalars[dice_.below(type.scalars.size())];
    if (!changed.in_vector_of_three) changes += format("  v{} = x & 127;\n", changed.path);

    const char* attribute =
        dice_.one_in(6) ? dice_.pick({"__attribute__((packed))", "__attribute__((aligned(32)))"})
                        : "";
    if (is_misaligned_ && !is_union) attribute = "__attribute__((packed))";
    text += format(R"(
typedef {1} {2} {{{3} }} {0};
static uint sum_{0}({0} v) {{
  uint h = sizeof v;
{4}  return h;
}}
static {0} change_{0}({0} v, uint x) {{
{5}  return v;
}}
)",
                   type.name, is_union ? "union" : "struct", attribute, members, sums, changes);
    return type;
  }

  std::string text;

 private:
  static std::string bits_of(const Scalar& scalar) {
    return scalar.is_float ? format("as_uint(v{})", scalar.path)
                           : format("(uint)((ulong)v{} * 0x100000001UL >> 32)", scalar.path);
  }

  // A scalar or a vector.
  Type numbers(bool may_be_vector) {
    const std::string element =
        dice_.pick({"char", "uchar", "short", "ushort", "int", "uint", "long", "float", "float"});
    const bool is_float = element == "float";
    if (!may_be_vector || !dice_.one_in(is_misaligned_ ? 3 : 4)) return {element, {{"", is_float}}};
    const u32 lanes = is_misaligned_ ? 3 : dice_.pick({2U, 3U, 3U, 4U, 8U});
    Type vector{format("{}{}", element, lanes), {}};
    for (u32 lane = 0; lane < lanes; ++lane)
      vector.scalars.push_back({format(".s{}", lane), is_float, lanes == 3});
    return vector;
  }

  Dice dice_;
  u32 seed_;
  bool is_misaligned_;  // packed structs over vectors of three, so that members overlap oddly
  u32 types_ = 0;
};

}  // namespace

std::string random_aggregate(u32 seed) {
  Aggregates aggregates(seed);
  const Type type = aggregates.aggregate(1);
  return aggregates.text + format(R"(
typedef {1} Argument{0};
static {1} choose_{1}(uint which, {1} first, {1} second) {{ return which ? second : first; }}
kernel void k{0}(global uint* out, global const uint* in, uchar salt, Argument{0} argument) {{
  const uint id = get_global_id(0);
  {1} chosen = choose_{1}(id & 1, argument, ((global const {1}*)in)[id >> 1 & 1]);
  out += id * {2};
  out[0] = sum_{1}(argument);
  if (id & 4) out[1] = sum_{1}(change_{1}(chosen, salt));
  for (uint i = 0; i < id % 3; ++i) chosen = change_{1}(chosen, in[id + i]);
  out[2] = sum_{1}(chosen);
}}
)",
                                  seed, type.name, kOutputsPerItem);
}

}  // namespace r600cl::test
