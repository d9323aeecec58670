// Builds indices in the form `base + literal`, so that neighbouring work-items share the base.
#pragma once

#include "compiler/backend/optimise/algebra.h"

namespace r600cl::backend::tune {

// The most low bits that are counted on to be zero: those of a buffer's address.
inline constexpr u32 kMaxAlignmentBits = 8;

class IndexAlgebra {
 public:
  IndexAlgebra(ir::Function& function, Values& values)
      : function_(function), values_(values), algebra_(function, values) {}

  Algebra& plain() { return algebra_; }

  Split split(ir::Operand operand) const { return values_.split(operand); }
  ir::Operand make(hw::AluOp op, ir::Operand a, ir::Operand b = {}, ir::Operand c = {});
  ir::Operand add(ir::Operand a, u32 number);
  ir::Operand multiply(ir::Operand a, u32 number);
  // Leaves the literals where they are.
  ir::Operand select(ir::Operand test, ir::Operand if_set, ir::Operand if_clear) {
    return algebra_.make(hw::AluOp::CndEInt, test, if_clear, if_set);
  }
  ir::Operand divide(ir::Operand a, ir::Operand b, bool is_signed = false);
  // Of a division by a power of two. It is spelled so that a Sum of it has the dividend's terms.
  ir::Operand remainder(ir::Operand a, u32 divisor);

  // Any instruction with one result.
  ir::Operand emit(const ir::Operation& operation, const ir::Operands& operands);

 private:
  using Result = std::optional<ir::Operand>;

  u32 alignment_bits(ir::Operand operand) const;
  Split cut_at(ir::Operand operand, u32 bits);
  Result product(const Expression& e);
  Result logic(const Expression& e);
  Result right_shift(const Expression& e);
  Result comparison(const Expression& e);
  Result selection(const Expression& e);

  ir::Function& function_;
  Values& values_;
  Algebra algebra_;
};

}  // namespace r600cl::backend::tune
