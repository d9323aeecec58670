// Instruction selection for floats, by peephole: folds negations and absolute values into source
// modifiers, multiplications into additions, clamps into results, and tests against zero into
// selects.
//
//   min(max(a * -b + c, 0), 1)   =>   MULADD_IEEE a, -b, c clamp
//
// MULADD_IEEE rounds after each half, so it gives just what the two instructions did. A float
// select may flush what it moves, and so moves only what has been flushed already.
#include <cmath>

#include "compiler/backend/optimise/combine.h"
#include "compiler/backend/optimise/passes.h"
#include "hardware/isa/floats.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::literal;
using ir::Operand;
using Result = std::optional<Expression>;

Operand negated(Operand operand) {
  operand.neg = !operand.neg;
  return operand;
}

Operand bare(Operand operand) { return {operand.kind, operand.bits}; }
bool is_zero(Operand operand) {
  return operand.is_literal() && (operand.bits & ~hw::kSignBit) == 0;
}

bool gives_flushed_float(hw::AluOp op) {
  return hw::info(op).result == hw::AluType::Float && op != MaxDx10 && op != MinDx10;
}

class Combiner {
 public:
  explicit Combiner(const Values& values) : values_(values) {}

  Result operator()(const Expression& e) const {
    if (e.op == CndEInt) return selected(e);
    if (e.op == UintToFlt || e.op == IntToFlt) return from_byte(e.a);
    if (hw::info(e.op).source != hw::AluType::Float || hw::info(e.op).result == hw::AluType::Raw) {
      return std::nullopt;
    }
    const bool has_abs = hw::info(e.op).operands < 3;
    const Expression signed_e{e.op, with_sign(e.a, has_abs), with_sign(e.b, has_abs),
                              with_sign(e.c, has_abs)};
    if (signed_e != e) return signed_e;
    if (e.op != Add) return std::nullopt;
    // The later product is the one worth taking off the chain.
    const auto [early, late] =
        std::minmax(e.a, e.b, [](Operand x, Operand y) { return bare(x) < bare(y); });
    return either_way({Add, late, early}, [&](Operand term, Operand other) -> Result {
      const Expression x = values_.definition(bare(term));
      if (x.op != MulIeee || term.abs || other.abs || x.a.abs || x.b.abs) return {};
      return {{MulAddIeee, term.neg ? negated(x.a) : x.a, x.b, other}};
    });
  }

  Operand with_sign(Operand operand, bool has_abs) const {
    while (true) {
      const Expression x = values_.definition(bare(operand));
      const bool flips = x.op == XorInt && x.b == literal(hw::kSignBit);
      const bool clears = has_abs && x.op == AndInt && x.b == literal(~hw::kSignBit);
      if (!flips && !clears) return operand;
      const Operand outer = std::exchange(operand, x.a);
      operand.abs = outer.abs || clears;
      operand.neg = outer.neg != (flips && !outer.abs);
    }
  }

  void fold_signs_of_doubles(ir::Instruction& instruction) const {
    const auto* alu = instruction.as<ir::WideAlu>();
    // For the roots, Mesa puts ABS on the other dword, so it is not known which one counts.
    if (alu == nullptr || hw::info(alu->op).rough()) return;
    for (u32 i = 0; i < instruction.operands.size(); ++i) {
      if (!hw::holds_sign(alu->op, i)) continue;
      instruction.operands[i] = with_sign(instruction.operands[i], hw::info(alu->op).operands < 3);
    }
  }

  // min(max(x, 0), 1) turns NaN into 0, as the clamp does.
  void clamp(ir::Instruction& instruction) const {
    const Expression e = expression_of(instruction);
    const Expression floor = values_.definition(e.a);
    if (e.op != MinDx10 || e.b != ir::float_literal(1) || floor.op != MaxDx10 ||
        floor.b != ir::kFalse)
      return;
    Expression source = values_.definition(floor.a);
    if (source.op != Add && source.op != MulIeee && source.op != MulAddIeee)
      source = {Mov, floor.a};
    recompute(instruction, source);
    instruction.as<ir::Alu>()->clamp = true;
  }

 private:
  bool is_flushed(Operand operand) const {
    if (operand.is_literal()) return is_zero(operand) || std::isnormal(hw::as_float(operand.bits));
    return gives_flushed_float(values_.definition(operand).op);
  }

  Result selected(const Expression& e) const {
    const Expression test = values_.definition(e.a);
    if (!is_comparison(test.op) || hw::info(test.op).source != hw::AluType::Float ||
        !is_flushed(e.b) || !is_flushed(e.c))
      return {};
    if (!is_zero(test.a) && !is_zero(test.b)) return {};
    const Operand x = is_zero(test.b) ? test.a : negated(test.b);
    if (x.abs) return {};
    if (test.op == SetNeDx10) return {{CndE, x, e.b, e.c}};
    return {{test.op == SetEDx10 ? CndE : (test.op == SetGtDx10 ? CndGt : CndGe), x, e.c, e.b}};
  }

  // On Evergreen, only t converts whole integers.
  Result from_byte(Operand operand) const {
    if (!values_.known(operand).fits(8)) return {};
    static constexpr std::array kByByte{Ubyte0Flt, Ubyte1Flt, Ubyte2Flt, Ubyte3Flt};
    const Expression x = values_.definition(operand);
    if (x.op == AndInt && x.b == literal(0xFF)) return {{Ubyte0Flt, x.a}};
    const bool is_field = (x.by_literal(BfeUint) && x.c == literal(8)) || x.by_literal(LshrInt);
    if (is_field && x.b.bits % 8 == 0 && x.b.bits < 32) return {{kByByte[x.b.bits / 8], x.a}};
    return {{Ubyte0Flt, operand}};
  }

  const Values& values_;
};

}  // namespace

void combine_floats(ir::Function& function) {
  Values values(function);
  const Combiner combiner(values);
  improve_expressions(function, values, combiner);
  ir::for_each_instruction(function.body, [&](ir::Instruction& instruction) {
    combiner.clamp(instruction);
    combiner.fold_signs_of_doubles(instruction);
  });
  ir::for_each_node(function.body, [&](ir::Node& node) {
    ir::Condition* condition = nullptr;
    if (auto* branch = std::get_if<ir::If>(&node)) condition = &branch->condition;
    if (auto* exit = std::get_if<ir::Break>(&node)) condition = &exit->condition;
    if (condition == nullptr || hw::info(condition->compare).source != hw::AluType::Float) return;
    for (Operand& operand : condition->operands) operand = combiner.with_sign(operand, true);
  });
}

}  // namespace r600cl::backend
