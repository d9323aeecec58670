// Seeded tests that a pass keeps a function's meaning, over more cases than text can list.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "compiler/backend/import/integers.h"
#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/validate.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/pipeline/pipeline.h"
#include "hardware/isa/stack.h"
#include "tests/compiler/ir/interpreter.h"
#include "tests/compiler/ir/random_kernel.h"
#include "tests/compiler/ir/random_launch.h"

namespace r600cl::backend {
namespace {

using ir::literal;
using test::interpret;

class Properties : public testing::Test, protected test::RandomSource {
 protected:
  Properties() : RandomSource(1) {}

  const hw::Chip& any_chip() { return hw::chip_of(pick({hw::Family::Cedar, hw::Family::Cayman})); }

  void expect_alike(const ir::Function& before, const ir::Function& after) {
    ASSERT_EQ(ir::validate(after), std::nullopt) << ir::print(before);
    const test::Launch launch = test::signature::random_launch(*this, before, false).value();
    ASSERT_TRUE(interpret(after, launch) == interpret(before, launch))
        << ir::print(before) << "became\n"
        << ir::print(after);
  }
};

// What a function of one work-item stores at address 256.
u32 result_of(const ir::Function& function, const test::Words& constants, float error = 0) {
  return interpret(function, {.constants = constants, .slab = test::Words(65)}, {.error = error})
      .slab.back();
}

TEST_F(Properties, TextSurvivesPrintingAndParsing) {
  for (u32 seed = 0; seed < 50; ++seed) {
    const ir::Function function = test::random_kernel(seed);
    expect_alike(function, ir::parse(ir::print(function)));
  }
}

// A profile charges the cost of memory to the lines of these.
TEST_F(Properties, AccessesKeepTheirSourceLines) {
  std::set<std::string_view> first_to_lose;
  for (u32 seed = 0; seed < 60; ++seed) {
    ir::Function function = test::random_kernel(seed);
    ir::for_each_instruction(function.body, [](ir::Instruction& instruction) {
      instruction.origin.line = {.file = 1, .number = 1};
    });
    bool has_lost = false;
    const Observer check = [&](const Pass& pass, const ir::Function& after) {
      ir::for_each_instruction(after.body, [&](const ir::Instruction& each) {
        const bool accesses = ir::access_of(each) != nullptr || each.is<ir::Fetch>() ||
                              each.is<ir::Rat>() || each.is<ir::Lds>();
        if (accesses && !each.origin.line && !std::exchange(has_lost, true))
          first_to_lose.insert(pass.name);
      });
    };
    const Options options{.family = hw::Family::Cypress};
    const VariantKey key{.disjoint = true};
    prepare(function, options, check);
    optimise(function, options, key, check);
    lower(function, options, key, check);
  }
  EXPECT_EQ(first_to_lose, std::set<std::string_view>());
}

u32 stack_size_of(const ir::Region& region, const hw::Chip& chip, hw::Nesting open = {}) {
  u32 size = hw::safe_stack_size(chip, open);
  for (const ir::Node& node : region) {
    hw::Nesting inside = open;
    if (!std::holds_alternative<ir::Block>(node))
      ++(std::holds_alternative<ir::Loop>(node) ? inside.loops : inside.pushes);
    size = std::max(size, hw::safe_stack_size(chip, inside));
    ir::for_each_child(node, [&](const ir::Region& child) {
      size = std::max(size, stack_size_of(child, chip, inside));
    });
  }
  return size;
}

TEST_F(Properties, FlattenedNestingFitsTheStackAndKeepsResults) {
  constexpr u32 kStackSize = 16;
  const hw::Chip& chip = hw::chip_of(hw::Family::Cedar);
  for (int trial = 0; trial < 60; ++trial) {
    ir::Function function = test::random_kernel(trial);
    ir::Region inputs{ir::Block{}};
    std::erase_if(std::get<ir::Block>(function.body.front()).instructions,
                  [&](const ir::Instruction& instruction) {
                    if (instruction.is<ir::Input>())
                      ir::Builder(function, inputs).append(instruction);
                    return instruction.is<ir::Input>();
                  });
    // Loops of one iteration around it, some with a barrier, and ifs that are taken.
    for (u32 level = below(80); level > 0; --level) {
      ir::Region inner = std::exchange(function.body, {});
      if (below(8) == 0) ir::Builder(function, inner).emit(ir::Barrier{}, {});
      if (below(trial % 10 + 1) == 0) {
        inner.emplace_back(ir::Break{.condition = ir::kAlways});
        function.body.emplace_back(ir::Loop{.body = std::move(inner)});
      } else {
        function.body.emplace_back(
            ir::If{.condition = ir::kAlways, .then_region = std::move(inner)});
      }
    }
    function.body.insert(function.body.begin(), inputs.front());
    ir::Function flat = function;
    limit_nesting(flat, chip, kStackSize);
    ASSERT_LE(stack_size_of(flat.body, chip), kStackSize);
    ASSERT_NO_FATAL_FAILURE(expect_alike(function, flat));
  }
}

TEST_F(Properties, DivisionIsExactAtBothEndsOfTheReciprocalsError) {
  for (int trial = 0; trial < 1500; ++trial) {
    const u32 divisor = std::max(number(), 1U);
    const u32 most = trial % 2 == 0 ? ~0U : ~0U >> below(32);
    const ir::Function function = ir::parse(fmt::format(
        "assume c[0] max={}; %q = divide c[0], {} {}; store.global.32 256, %q", most,
        below(2) == 0 ? "c[1]" : std::to_string(divisor), below(2) == 0 ? "signed" : ""));
    ir::Function expanded = function;
    expand_arithmetic(expanded, any_chip());
    const u32 multiple = round_down(number() & most, divisor);
    for (const u32 x :
         {number(), multiple, multiple - 1, most, round_down(most, divisor) - 1, 0x80000000}) {
      const std::vector inputs{x & most, divisor};
      for (const float error : {-1.0F, 1.0F}) {
        ASSERT_EQ(result_of(expanded, inputs, error), result_of(function, inputs))
            << inputs[0] << " / " << divisor << " by\n"
            << ir::print(expanded);
      }
    }
  }
}

// The builder folds literals, so the results are literals too.
TEST_F(Properties, IntegersOfAnyWidthAgreeWithTheHost) {
  using Wide = unsigned __int128;
  ir::Function function;
  const Integers ints({function, function.body});
  for (int trial = 0; trial < 2000; ++trial) {
    const u32 bits = 2 + below(127);
    const u32 spare = 128 - bits;
    const auto any = [&] {
      Scalar scalar{.bits = bits};
      while (scalar.words.size() * 32 < bits) scalar.words.push_back(literal(number()));
      return scalar;
    };
    const auto top = [&](const Scalar& scalar) {  // at the top of 128 bits
      Wide value = 0;
      for (size_t i = 0; i < scalar.words.size(); ++i)
        value |= Wide{scalar.words[i].bits} << 32 * i;
      return value << spare;
    };
    const Scalar a = any();
    const Scalar b = any();
    const u32 n = below(bits);
    const Scalar count = ints.resize(dword(literal(n)), bits, Sign::Unsigned);
    const Wide x = top(a);
    const Wide y = top(b);
    const auto is = [&](const Scalar& result, Wide value) {
      return top(result) == value >> spare << spare;
    };
    SCOPED_TRACE(fmt::format("i{} {:#x}, {:#x}, {}", bits, x >> spare, y >> spare, n));
    ASSERT_TRUE(is(ints.add(a, b), x + y));
    ASSERT_TRUE(is(ints.subtract(a, b), x - y));
    ASSERT_TRUE(is(ints.multiply(a, b), x * (y >> spare)));
    ASSERT_TRUE(is(ints.shift_left(a, count), x << n));
    ASSERT_TRUE(is(ints.shift_right(a, count, Sign::Unsigned), x >> n));
    ASSERT_TRUE(is(ints.shift_right(a, count, Sign::Signed), __int128(x) >> n));
    if (bits >= 32 || std::has_single_bit(bits)) {  // other widths divide
      ASSERT_TRUE(is(ints.funnel_left(a, b, count), n == 0 ? x : x << n | y >> (bits - n)));
    }
    ASSERT_TRUE(is(ints.maximum(a, b, Sign::Signed), std::max(__int128(x), __int128(y))));
    ASSERT_TRUE(is(ints.minimum(a, b, Sign::Unsigned), std::min(x, y)));
    ASSERT_TRUE(is(ints.absolute(a), __int128(x) < 0 ? -x : x));
    ASSERT_TRUE(is(ints.leading_zeros(a), Wide(__builtin_clzg(x, int(bits))) << spare));
    ASSERT_TRUE(is(ints.trailing_zeros(a), Wide(__builtin_ctzg(x >> spare, int(bits))) << spare));
    ASSERT_TRUE(is(ints.count_ones(a), Wide(__builtin_popcountg(x)) << spare));
  }
}

}  // namespace
}  // namespace r600cl::backend
