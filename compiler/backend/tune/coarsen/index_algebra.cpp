// Literals move outward through sums and products, modulo 2^32. They also pass through masks,
// shifts, divisions and comparisons as far as they lie below the base's alignment, where they cause
// no carry:
//
//   (4 * x + 1) * 3     =>   12 * x + 3
//   (4 * x + 1) >> 2    =>   x
//   4 * x + 1 < 640     =>   4 * x < 640
#include "compiler/backend/tune/coarsen/index_algebra.h"

namespace r600cl::backend::tune {
namespace {

using enum hw::AluOp;
using ir::literal;
using ir::Operand;

}  // namespace

Operand IndexAlgebra::add(Operand a, u32 number) {
  return number == 0 ? a : algebra_.make(AddInt, a, literal(number));
}

Operand IndexAlgebra::multiply(Operand a, u32 number) { return make(MulLoInt, a, literal(number)); }

Operand IndexAlgebra::emit(const ir::Operation& operation, const ir::Operands& operands) {
  return algebra_.append({operation, operands, {function_.new_value()}})[0];
}

u32 IndexAlgebra::alignment_bits(Operand operand) const {
  return std::min(values_.known(split(operand).base).trailing_zeros(), kMaxAlignmentBits);
}

// A multiple of 2^bits, and what is left below that. `bits` is at most alignment_bits.
Split IndexAlgebra::cut_at(Operand operand, u32 bits) {
  const u32 low = split(operand).offset & low_bits(bits);
  return {add(operand, -low), low};
}

Operand IndexAlgebra::make(hw::AluOp op, Operand a, Operand b, Operand c) {
  if (a.is_literal() && hw::info(op).commutative()) std::swap(a, b);
  if ((op == OrInt || op == XorInt) && values_.share_no_bits(a, b)) op = AddInt;
  const Expression e{op, a, b, c};
  Result result;
  switch (op) {
    case AddInt:
    case SubInt: {
      const Split x = split(a);
      const Split y = split(b);
      return add(algebra_.make(op, x.base, y.base),
                 op == AddInt ? x.offset + y.offset : x.offset - y.offset);
    }
    case MulLoInt:
    case MulInt24:
    case MulUint24:
    case LshlInt: result = product(e); break;
    case AndInt:
    case OrInt:
    case XorInt: result = logic(e); break;
    case LshrInt:
    case AshrInt: result = right_shift(e); break;
    case NotInt:
      if (!values_.known(a).is_truth()) return make(SubInt, ir::kTrue, a);
      break;
    case CndEInt: result = selection(e); break;
    default:
      if (is_comparison(op) && hw::info(op).source == hw::AluType::Int) result = comparison(e);
  }
  return result ? *result : algebra_.make(op, a, b, c);
}

// MUL_INT24 promises nothing unless it is a true product.
IndexAlgebra::Result IndexAlgebra::product(const Expression& e) {
  const bool is_cut =
      e.op == MulUint24 && !(values_.known(e.a).fits(24) && values_.known(e.b).fits(24));
  if (!e.b.is_literal() || is_cut) return std::nullopt;
  const u32 factor = e.op == LshlInt ? 1U << e.b.bits % 32 : e.b.bits;
  const Split x = split(e.a);
  return add(algebra_.make(MulLoInt, x.base, literal(factor)), x.offset * factor);
}

IndexAlgebra::Result IndexAlgebra::logic(const Expression& e) {
  if (!e.b.is_literal() || e.a.is_literal()) return std::nullopt;
  const u32 bits = alignment_bits(e.a);
  const auto [high, low] = cut_at(e.a, bits);
  return add(algebra_.make(e.op, high, literal(e.b.bits & ~low_bits(bits))),
             ir::fold(e.op, literal(low), e.b, {}).bits & low_bits(bits));
}

IndexAlgebra::Result IndexAlgebra::right_shift(const Expression& e) {
  if (!e.b.is_literal() || e.a.is_literal()) return std::nullopt;
  const u32 count = e.b.bits % 32;
  const auto [high, low] = cut_at(e.a, alignment_bits(e.a));
  const auto [base, offset] = split(high);
  const bool distributes = (offset & low_bits(count)) == 0 && values_.known(base).fits(31) &&
                           values_.known(high).fits(31);
  if (!distributes) return add(algebra_.make(e.op, high, e.b), low >> count);
  return add(algebra_.make(e.op, base, e.b), (static_cast<i32>(offset) >> count) + (low >> count));
}

IndexAlgebra::Result IndexAlgebra::comparison(const Expression& e) {
  if (values_.known(e).value()) return std::nullopt;
  const u32 bits = std::min(alignment_bits(e.a), alignment_bits(e.b));
  const auto [a, a_low] = cut_at(e.a, bits);
  const auto [b, b_low] = cut_at(e.b, bits);
  // The low parts decide where the high ones are equal.
  const Operand tie = ir::fold(e.op, literal(a_low), literal(b_low), {});
  if (e.op == SetEInt || e.op == SetNeInt) return a_low == b_low ? algebra_.make(e.op, a, b) : tie;
  const bool is_signed = e.op == SetGtInt || e.op == SetGeInt;
  if (tie == ir::kTrue) return algebra_.make(is_signed ? SetGeInt : SetGeUint, a, b);
  return algebra_.make(is_signed ? SetGtInt : SetGtUint, a, b);
}

IndexAlgebra::Result IndexAlgebra::selection(const Expression& e) {
  const Split x = split(e.b);
  const Split y = split(e.c);
  if (x.offset != y.offset) return std::nullopt;
  return add(algebra_.make(CndEInt, e.a, x.base, y.base), x.offset);
}

Operand IndexAlgebra::divide(Operand a, Operand b, bool is_signed) {
  if (b.is_literal() && static_cast<i32>(b.bits) > 0 && (!is_signed || values_.known(a).fits(31))) {
    if (a.is_literal()) return literal(a.bits / b.bits);
    const u32 zeros = std::countr_zero(b.bits);
    if (std::has_single_bit(b.bits)) return make(LshrInt, a, literal(zeros));
    return emit(ir::Divide{}, {cut_at(a, std::min(alignment_bits(a), zeros)).base, b});
  }
  return emit(ir::Divide{is_signed}, {a, b});
}

Operand IndexAlgebra::remainder(Operand a, u32 divisor) {
  const Operand count = literal(std::countr_zero(divisor));
  const Operand whole = emit(ir::Alu{LshlInt}, {emit(ir::Alu{LshrInt}, {a, count}), count});
  const Operand rest = emit(ir::Alu{SubInt}, {a, whole});
  values_.assume(rest.value(), Known(0, divisor - 1));
  return rest;
}

}  // namespace r600cl::backend::tune
