// Instruction selection for integers, by peephole: chooses instructions that do the work of two, or
// that more slots can run. These are 24-bit multiplies, multiply-adds, bit fields, aligns, and
// selects that test against zero themselves.
//
//   (x >> 8) & 255   =>   BFE_UINT x, 8, 8
//   a * b + c             MULADD_UINT24 a, b, c      (if a and b fit 24 bits)
//
// Each gives the same bits for every value that the range analysis allows its operands.
#include "compiler/backend/optimise/combine.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::kFalse;
using ir::literal;
using ir::Operand;
using Result = std::optional<Expression>;

bool is_low_mask(u32 bits) { return bits != 0 && bits != ~0U && (bits & (bits + 1)) == 0; }
bool shifts(const Expression& e, hw::AluOp op) { return e.by_literal(op) && e.b.bits - 1 < 31; }

class Combiner {
 public:
  Combiner(const Values& values, const hw::Chip& chip) : values_(values), chip_(chip) {}

  Result operator()(const Expression& e) const {
    switch (e.op) {
      case MulLoInt:
      case MulHiUint: return narrowed(e);
      case AddInt:
      case OrInt:
      case XorInt: return joined(e);
      case AndInt: return masked(e);
      case LshrInt:
      case AshrInt: return shifted(e);
      case CndEInt: return selected(e);
      default: return std::nullopt;
    }
  }

 private:
  bool is_sole(Operand operand) const { return values_.uses(operand) == 1; }

  Result narrowed(const Expression& e) const {
    const auto op = narrow_multiply(values_.known(e.a), values_.known(e.b), chip_);
    if (e.op == MulLoInt && op) return {{*op, e.a, e.b}};
    if (e.op == MulHiUint && op == MulUint24) return {{MulHiUint24, e.a, e.b}};
    return std::nullopt;
  }

  Result joined(const Expression& e) const {
    const bool are_apart = values_.share_no_bits(e.a, e.b);
    if (e.op != AddInt && !are_apart) return std::nullopt;
    const Result aligned = either_way(e, [&](Operand high, Operand low) -> Result {
      const Expression x = values_.definition(high);
      const Expression y = values_.definition(low);
      if (!shifts(x, LshlInt) || !shifts(y, LshrInt) || x.b.bits + y.b.bits != 32) return {};
      return {{BitAlignInt, x.a, y.a, y.b}};
    });
    if (aligned) return aligned;
    // The later product is the one worth taking off the chain.
    const Expression ordered{e.op, std::max(e.a, e.b), std::min(e.a, e.b)};
    const Result fused =
        either_way(ordered, [&](Operand term, Operand other) { return multiply_add(term, other); });
    if (fused || !are_apart) return fused;
    return either_way(e, [&](Operand field, Operand rest) -> Result {
      const Expression x = values_.definition(field);
      if (!x.by_literal(AndInt) || !is_sole(field) ||
          (x.b.bits & ~values_.known(rest).zeros()) != 0)
        return {};
      return {{BfiInt, x.b, x.a, rest}};
    });
  }

  Result multiply_add(Operand term, Operand other) const {
    const Expression x = values_.definition(term);
    if (x.op == MulUint24) return {{MulAddUint24, x.a, x.b, other}};
    if (x.op == MulInt24 && hw::has_opcode(chip_, MulAddInt24))
      return {{MulAddInt24, x.a, x.b, other}};
    if (!shifts(x, LshlInt) || x.b.bits > 22) return std::nullopt;
    const Operand factor = literal(1U << x.b.bits);
    if (values_.known(x.a).fits(24)) return {{MulAddUint24, x.a, factor, other}};
    if (hw::has_opcode(chip_, MulAddInt24) && values_.known(x.a).fits_signed(24)) {
      return {{MulAddInt24, x.a, factor, other}};
    }
    return std::nullopt;
  }

  Result masked(const Expression& e) const {
    if (const Expression x = values_.definition(e.a); e.b.is_literal() && is_low_mask(e.b.bits)) {
      const u32 width = std::popcount(e.b.bits);
      if (x.op == LshrInt || (shifts(x, AshrInt) && x.b.bits + width <= 32)) {
        return {{BfeUint, x.a, x.b, literal(width)}};
      }
    }
    return either_way(e, [&](Operand test, Operand bits) -> Result {
      return is_sole(test) ? selected({CndEInt, test, kFalse, bits}) : Result();
    });
  }

  Result shifted(const Expression& e) const {
    if (!shifts(e, e.op)) return std::nullopt;
    const u32 count = e.b.bits;
    const Expression x = values_.definition(e.a);
    if (shifts(x, LshlInt) && x.b.bits <= count) {
      return {{e.op == AshrInt ? BfeInt : BfeUint, x.a, literal(count - x.b.bits),
               literal(32 - count)}};
    }
    if (e.op == LshrInt && x.by_literal(AndInt) && is_low_mask(x.b.bits >> count)) {
      return {{BfeUint, x.a, e.b, literal(std::popcount(x.b.bits >> count))}};
    }
    return std::nullopt;
  }

  Result selected(const Expression& e) const {
    const Expression test = values_.definition(e.a);
    const bool is_reversed = test.a == kFalse;
    if (!is_comparison(test.op) || (test.b != kFalse && !is_reversed)) return std::nullopt;
    const Operand x = is_reversed ? test.b : test.a;
    switch (test.op) {
      case SetEInt: return {{CndEInt, x, e.c, e.b}};
      case SetNeInt: return {{CndEInt, x, e.b, e.c}};
      case SetGtInt:
        return is_reversed ? Expression{CndGeInt, x, e.b, e.c} : Expression{CndGtInt, x, e.c, e.b};
      case SetGeInt:
        return is_reversed ? Expression{CndGtInt, x, e.b, e.c} : Expression{CndGeInt, x, e.c, e.b};
      default: return std::nullopt;
    }
  }

  const Values& values_;
  const hw::Chip& chip_;
};

}  // namespace

std::optional<hw::AluOp> narrow_multiply(const Known& a, const Known& b, const hw::Chip& chip) {
  if (a.fits(24) && b.fits(24)) return MulUint24;
  if (hw::has_opcode(chip, MulInt24) && a.fits_signed(24) && b.fits_signed(24)) return MulInt24;
  return std::nullopt;
}

void combine_integers(ir::Function& function, const hw::Chip& chip) {
  Values values(function);
  improve_expressions(function, values, Combiner(values, chip));
}

}  // namespace r600cl::backend
