// Seeded tests that a pass keeps a function's meaning, over more cases than text can list.
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "compiler/backend/import/integers.h"
#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/validate.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/optimise/passes.h"
#include "hardware/isa/stack.h"
#include "tests/backend/interpreter.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::literal;
using ir::Operand;
using test::interpret;

class Properties : public testing::Test {
 protected:
  u32 below(size_t limit) { return random_() % limit; }

  // Often near a power of two, where rules go wrong.
  u32 number() {
    const u32 power = 1U << below(32);
    const u32 noise = random_();
    const std::array choices{below(4), below(33),          power,    power - 1, -power,
                             noise,    noise >> below(32), -below(3)};
    return choices[below(choices.size())];
  }

  const hw::Chip& any_chip() {
    return hw::chip_of(below(2) == 0 ? hw::Family::Cedar : hw::Family::Cayman);
  }

  void add_arithmetic(const ir::Builder& b, std::vector<Operand>& visible) {
    static constexpr std::array kOps{
        AddInt,   AddInt,    SubInt,    MulLoInt, MulHiUint,   MulUint24, AndInt,   AndInt,
        AndInt,   OrInt,     OrInt,     XorInt,   NotInt,      LshlInt,   LshlInt,  LshrInt,
        LshrInt,  AshrInt,   BfeInt,    BfeUint,  MinInt,      MaxInt,    MinUint,  MaxUint,
        AddcUint, SubbUint,  CndEInt,   CndEInt,  BitAlignInt, SetEInt,   SetNeInt, SetGtInt,
        SetGeInt, SetGtUint, SetGeUint, BfiInt,   FfblInt};
    const hw::AluOp op = kOps[below(kOps.size())];
    ir::Operands operands;
    for (u32 i = 0; i < hw::info(op).operands; ++i) {
      const bool is_count =
          i > 0 && ((op >= AshrInt && op <= LshlInt) || op == BfeInt || op == BfeUint);
      operands.push_back(is_count ? literal(below(2) * below(32))
                                  : operand(visible, i == 0 ? 8 : 2));
    }
    visible.emplace_back(b.emit(ir::Alu{op}, operands, 1)[0]);
  }

  Operand operand(const std::vector<Operand>& visible, u32 odds_against_literal = 4) {
    if (below(odds_against_literal) == 0) return literal(number());
    return visible[visible.size() - 1 - below(std::min<size_t>(visible.size(), 2 + below(8)))];
  }

  ir::Condition condition(const std::vector<Operand>& visible) {
    return {static_cast<hw::AluOp>(static_cast<u32>(SetEInt) + below(6)),
            {operand(visible), operand(visible)}};
  }

  // Returns what is visible at its end.
  std::vector<Operand> add_code(const ir::Builder& b, std::vector<Operand> visible, u32 depth) {
    for (u32 count = below(12); count > 0; --count) {
      const u32 roll = below(16);
      if (depth > 0 && roll < 2) {
        ir::If branch{.condition = condition(visible)};
        const auto first = add_code({b.function(), branch.then_region}, visible, depth - 1);
        const auto second = below(2) == 0
                                ? visible
                                : add_code({b.function(), branch.else_region}, visible, depth - 1);
        for (int i = 0; i < 2; ++i) {
          branch.phis.push_back({b.function().new_value(), operand(first), operand(second)});
          visible.emplace_back(branch.phis.back().result);
        }
        b.region().emplace_back(std::move(branch));
      } else if (depth > 0 && roll == 2) {
        add_loop(b, visible, depth - 1);
      } else if (roll == 3) {
        b.emit(ir::Store{}, {ir::kFalse, operand(visible)});
      } else {
        add_arithmetic(b, visible);
      }
    }
    return visible;
  }

  void add_loop(const ir::Builder& b, std::vector<Operand>& visible, u32 depth) {
    ir::Function& f = b.function();
    const u32 step = 1 + below(4);
    const bool rises = below(2) == 0;
    const Operand start = b.bit_and(operand(visible), literal(0xFFFF));
    const Operand span =
        b.multiply(b.add(b.bit_and(operand(visible), literal(15)), literal(1)), literal(step));
    const Operand end = rises ? b.add(start, span) : b.subtract(start, span);
    ir::Loop loop{.phis = {{f.new_value(), operand(visible), {}}, {f.new_value(), start, {}}},
                  .results = {f.new_value()},
                  .max_trips = below(2) * 100};
    const ir::Builder body(f, loop.body);
    std::vector<Operand> inside = visible;
    inside.insert(inside.end(), {loop.phis[0].result, loop.phis[1].result});
    inside = add_code(body, inside, depth);
    if (below(3) == 0) {
      loop.body.emplace_back(ir::Break{condition(inside), {operand(inside)}});
      inside = add_code(body, inside, 0);
    }
    loop.phis[0].next = operand(inside);
    loop.phis[1].next = body.add(loop.phis[1].result, literal(rises ? step : -step));
    const Operand tested = below(4) == 0 ? loop.phis[1].result : loop.phis[1].next;
    const hw::AluOp compare = std::array{SetEInt, SetGeInt, SetGtInt}[below(3)];
    loop.body.emplace_back(
        ir::Break{{compare, {rises ? tested : end, rises ? end : tested}}, {operand(inside)}});
    visible.emplace_back(loop.results[0]);
    b.region().emplace_back(std::move(loop));
  }

  ir::Function any_function(u32 depth) {
    ir::Function function;
    const ir::Builder b(function, function.body);
    const auto visible = add_code(b, {ir::constant(0), ir::constant(1), ir::constant(2)}, depth);
    for (const Operand value : std::span(visible).last(3)) b.emit(ir::Store{}, {ir::kFalse, value});
    return function;
  }

  void expect_alike(const ir::Function& before, const ir::Function& after) {
    ASSERT_EQ(ir::validate(after), std::nullopt) << ir::print(before);
    for (int trial = 0; trial < 6; ++trial) {
      const std::vector inputs{number(), number(), number()};
      ASSERT_EQ(interpret(after, inputs).stored, interpret(before, inputs).stored)
          << ir::print(before) << "became\n"
          << ir::print(after) << "for " << testing::PrintToString(inputs);
    }
  }

  void check_optimisations(u32 count) {
    for (u32 trial = 0; trial < count && !HasFailure(); ++trial) {
      ir::Function function = any_function(trial % 3);
      const auto combine = [&](ir::Function& f) { combine_integers(f, any_chip()); };
      for (const auto& pass : std::initializer_list<std::function<void(ir::Function&)>>{
               simplify, remove_dead_code, bound_loops, convert_ifs, simplify, hoist_invariants,
               remove_dead_code, unroll_loops, repeat_trips, simplify, remove_dead_code,
               combine_logic, combine, wrap_long_loops}) {
        const ir::Function before = function;
        pass(function);
        ASSERT_NO_FATAL_FAILURE(expect_alike(before, function));
      }
    }
  }

 private:
  std::mt19937 random_{1};
};

TEST_F(Properties, OptimisationsKeepResults) { check_optimisations(600); }

using LongProperties = Properties;
TEST_F(LongProperties, OptimisationsKeepResults) { check_optimisations(60000); }

TEST_F(Properties, TextSurvivesPrintingAndParsing) {
  for (int trial = 0; trial < 50; ++trial) {
    const ir::Function function = any_function(2);
    expect_alike(function, ir::parse(ir::print(function)));
  }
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
    ir::Function function = any_function(2);
    // Loops of one trip around it, some with a barrier, and ifs that are taken.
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
    ir::Function flat = function;
    limit_nesting(flat, chip, kStackSize);
    wrap_long_loops(flat);
    ASSERT_LE(stack_size_of(flat.body, chip), kStackSize);
    ASSERT_NO_FATAL_FAILURE(expect_alike(function, flat));
  }
}

TEST_F(Properties, WrappedLoopsMakeFewTripsAtATime) {
  ir::Function function = ir::parse(R"(
      %sum = loop (%i = 0, %s = 0) {
        %t = ADD_INT %s, %i; %j = ADD_INT %i, 1
        break SETE_INT %j, c[0] (%t)
      } (%j, %t)
      store.global.32 0, %sum)");
  wrap_long_loops(function);
  for (const u32 trips : {1, 4094, 4095, 4096, 8190, 8191}) {
    const test::Run run = interpret(function, {trips});
    EXPECT_EQ(run.stored, std::vector{trips * (trips - 1) / 2});
    EXPECT_EQ(run.most_trips, std::min(trips, kMaxTrips));
  }
}

TEST_F(Properties, DivisionIsExactAtBothEndsOfTheReciprocalsError) {
  for (int trial = 0; trial < 1500; ++trial) {
    const u32 divisor = std::max(number(), 1U);
    const u32 most = trial % 2 == 0 ? ~0U : ~0U >> below(32);
    const ir::Function function = ir::parse(fmt::format(
        "assume c[0] max={}; %q = divide c[0], {} {}; store.global.32 0, %q", most,
        below(2) == 0 ? "c[1]" : std::to_string(divisor), below(2) == 0 ? "signed" : ""));
    ir::Function expanded = function;
    expand_arithmetic(expanded, any_chip());
    const u32 multiple = round_down(number() & most, divisor);
    for (const u32 x :
         {number(), multiple, multiple - 1, most, round_down(most, divisor) - 1, 0x80000000}) {
      const std::vector inputs{x & most, divisor};
      for (const float error : {-1.0F, 1.0F}) {
        ASSERT_EQ(interpret(expanded, inputs, error).stored, interpret(function, inputs).stored)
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
