#include "tests/compiler/ir/random_arithmetic.h"

#include <algorithm>
#include <limits>

#include "hardware/isa/floats.h"

namespace r600cl::test {

using namespace backend::ir;
using enum hw::AluOp;

// Not the builder's own, which would fold what the passes are to fold.
Operand RandomArithmetic::alu(hw::AluOp op, const Operands& operands) const {
  return b_.emit(Alu{op}, operands, 1)[0];
}

Operand RandomArithmetic::operand(u32 odds_against_literal) {
  if (random_.one_in(odds_against_literal)) return literal(random_.number());
  const size_t reach = random_.one_in(6) ? visible_.size() : 2 + random_.below(8);
  return visible_[visible_.size() - 1 - random_.below(std::min(visible_.size(), reach))];
}

Operand RandomArithmetic::logic(const std::array<Operand, 3>& leaves, u32 depth) {
  if (depth == 0) return leaves[random_.below(leaves.size())];
  if (random_.one_in(6)) return alu(NotInt, {logic(leaves, depth - 1)});
  return alu(random_.pick({AndInt, OrInt, XorInt}),
             {logic(leaves, depth - 1), logic(leaves, random_.below(depth))});
}

// Its counts and masks often fit together, and often miss by one.
Operand RandomArithmetic::idiom() {
  const u32 count = random_.below(32);
  const auto near = [&](u32 fitting) { return (fitting + random_.pick({0, 0, 1, -1})) % 32; };
  const auto shift = [&](hw::AluOp op, Operand x, u32 by) { return alu(op, {x, literal(by)}); };
  const auto mask = [&](Operand x, u32 bits) { return alu(AndInt, {x, literal(bits)}); };
  const auto low_bits = [](u32 width) { return (1U << width) - 1; };
  const hw::AluOp right = random_.pick({LshrInt, AshrInt});
  const hw::AluOp join = random_.pick({AddInt, OrInt, XorInt});
  const Operand x = operand(16);
  const Operand y = operand(16);
  switch (random_.below(9)) {
    case 0: return alu(join, {shift(LshlInt, x, count), shift(LshrInt, y, near(32 - count))});
    case 1: return mask(shift(right, x, count), low_bits(near(random_.pick({8U, 32 - count}))));
    case 2: return shift(right, shift(LshlInt, x, near(count)), count);
    case 3: return shift(right, mask(x, low_bits(8) << near(count)), count);
    case 4: return alu(join, {mask(x, low_bits(count)), shift(LshlInt, y, near(count))});
    case 5:
      return alu(AddInt,
                 {alu(MulLoInt, {shift(right, x, near(8)), shift(right, y, near(8))}), operand()});
    case 6: {
      const Operands sides = random_.pick<Operands>({{x, kFalse}, {kFalse, x}});
      const Operand test = alu(random_.pick({SetEInt, SetNeInt, SetGtInt, SetGeInt}), sides);
      return random_.one_in(2) ? alu(AndInt, {test, y}) : alu(CndEInt, {test, y, operand()});
    }
    default: return logic({x, y, operand(16)}, 3);
  }
}

Operand RandomArithmetic::integer() {
  if (random_.one_in(5)) return idiom();
  const hw::AluOp op = random_.pick(
      {AddInt,  AddInt,      SubInt,  MulLoInt, MulHiUint, MulUint24, AndInt,    AndInt,    AndInt,
       OrInt,   OrInt,       XorInt,  NotInt,   LshlInt,   LshlInt,   LshrInt,   LshrInt,   AshrInt,
       BfeInt,  BfeUint,     MinInt,  MaxInt,   MinUint,   MaxUint,   AddcUint,  SubbUint,  CndEInt,
       CndEInt, BitAlignInt, SetEInt, SetNeInt, SetGtInt,  SetGeInt,  SetGtUint, SetGeUint, BfiInt,
       FfblInt, FfbhUint,    BcntInt, MulHiInt, MulLoInt});
  const bool shifts = op == AshrInt || op == LshrInt || op == LshlInt;
  Operands operands{operand(8)};
  while (operands.size() < hw::info(op).operands) {
    if (shifts && random_.one_in(4)) {
      operands.push_back(alu(AndInt, {operand(), literal(31)}));
    } else if (shifts || op == BfeInt || op == BfeUint) {
      operands.push_back(literal(random_.pick({0U, 8 * random_.below(4), random_.below(32)})));
    } else {
      operands.push_back(operand(2));
    }
  }
  return alu(op, operands);
}

Operand RandomArithmetic::quotient() {
  // Neither 0 nor -1, for which a quotient may not exist.
  const Operand even = b_.bit_and(operand(2), literal(~1U));
  const Operand divisor = random_.one_in(2) ? b_.bit_or(even, literal(2))
                                            : b_.bit_or(b_.shift_right(even, 1), literal(1));
  return b_.emit(Divide{random_.one_in(2)}, {operand(8), divisor}, 1)[0];
}

Condition RandomArithmetic::float_comparison(u32 depth) {
  Condition test{random_.pick({SetEDx10, SetNeDx10, SetGtDx10, SetGeDx10}),
                 {float_expression(depth), random_.one_in(2) ? kFalse : float_expression(0)}};
  if (random_.one_in(2)) std::swap(test.operands[0], test.operands[1]);
  return test;
}

Operand RandomArithmetic::float_expression(u32 depth) {
  using Limits = std::numeric_limits<float>;
  const auto next = [&] { return float_expression(random_.below(depth)); };
  // Of two zeros or denormals, OpenCL lets a minimum or a maximum be either.
  const auto settled = [&](Operand x) { return alu(Add, {x, kFalse}); };
  switch (random_.below(depth == 0 ? 4 : 14)) {
    case 0:
      return float_literal(
          random_.pick({0.0F, -0.0F, 1.0F, -1.0F, 0.5F, 0.3F, 2.0F, Limits::infinity(),
                        Limits::quiet_NaN(), Limits::denorm_min(), Limits::max()}));
    case 1: return operand();
    case 2: return alu(random_.pick({IntToFlt, UintToFlt}), {operand()});
    case 3: return alu(UintToFlt, {b_.extract(operand(), 8 * random_.below(4), 8)});
    case 4:
    case 5: {
      Operand x = next();
      for (u32 i = 1 + random_.below(3); i > 0; --i) {
        x = random_.one_in(2) ? alu(XorInt, {x, literal(hw::kSignBit)})
                              : alu(AndInt, {x, literal(~hw::kSignBit)});
      }
      return x;
    }
    case 6: return settled(alu(MinDx10, {alu(MaxDx10, {next(), kFalse}), float_literal(1)}));
    case 7: return alu(CndEInt, {b_.test(float_comparison(depth - 1)), next(), next()});
    case 8: return alu(random_.pick({Floor, Trunc, Rndne, Fract}), {next()});
    case 9: return alu(Add, {alu(MulIeee, {next(), next()}), next()});
    case 10: return settled(alu(random_.pick({MaxDx10, MinDx10}), {next(), next()}));
    case 11: return alu(MaxDx10, {next(), float_literal(-1)});
    default: return alu(random_.pick({Add, MulIeee}), {next(), next()});
  }
}

Operand RandomArithmetic::floating() {
  const Operand x = float_expression(3);
  return b_.select(alu(SetNeDx10, {x, x}), kTrue, x);
}

Results RandomArithmetic::alu64(hw::AluOp op, std::initializer_list<Double> numbers) const {
  Operands operands;
  for (const Double& number : numbers) {
    for (const Operand dword : number) operands.push_back(dword);
  }
  while (operands.size() > hw::operand_dwords(op)) operands.pop_back();
  return b_.emit(WideAlu{op}, operands, hw::result_dwords(op));
}

RandomArithmetic::Double RandomArithmetic::double_expression(u32 depth) {
  const auto next = [&] { return double_expression(random_.below(depth)); };
  const auto whole = [](const Results& results) -> Double { return {results[0], results[1]}; };
  switch (random_.below(depth == 0 ? 3 : 10)) {
    case 0:
      return {literal(random_.number()),
              literal(random_.pick({0U, hw::kSignBit, 0x3FF00000U, 0xBFE00000U, 0x7FF00000U}))};
    case 1: return {operand(), operand()};
    case 2: return whole(alu64(Flt32ToFlt64, {{float_expression(1)}}));
    case 3:
    case 4: {
      const auto [low, high] = next();
      return {low, random_.one_in(2) ? alu(XorInt, {high, literal(hw::kSignBit)})
                                     : alu(AndInt, {high, literal(~hw::kSignBit)})};
    }
    case 5: {
      const Operand test = alu64(random_.pick({SetE64, SetGt64, SetGe64}), {next(), next()})[0];
      const std::array arms{next(), next()};
      return {b_.select(test, arms[0][0], arms[1][0]), b_.select(test, arms[0][1], arms[1][1])};
    }
    case 6: return whole(alu64(Fma64, {next(), next(), next()}));
    default: return whole(alu64(random_.pick({Add64, Mul64, Min64}), {next(), next()}));
  }
}

Operand RandomArithmetic::through_doubles() {
  const Double x = double_expression(3);
  return b_.select(alu64(SetNe64, {x, x})[0], kTrue, alu(XorInt, {x[0], x[1]}));
}

Condition RandomArithmetic::condition() {
  if (random_.one_in(8)) return float_comparison(1);
  return {random_.pick({SetEInt, SetNeInt, SetGtInt, SetGeInt, SetGtUint, SetGeUint}),
          {operand(8), operand()}};
}

}  // namespace r600cl::test
