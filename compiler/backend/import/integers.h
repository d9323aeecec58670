// Arithmetic on integers of any width, built from the hardware's 32-bit instructions.
#pragma once

#include <vector>

#include "compiler/backend/ir/builder.h"
#include "support/types.h"

namespace r600cl::backend {

// A scalar as dwords, lowest first. Whatever lies above `bits` in the last dword means nothing, so
// most operations need no masking; the others extend their operands first.
struct Scalar {
  u32 bits = 32;
  std::vector<ir::Operand> words;

  ir::Operand low() const { return words.front(); }
};

inline Scalar dword(ir::Operand word) { return {32, {word}}; }
// An i1, which alone has meaningful upper bits: it is a truth value.
inline Scalar truth(ir::Operand word) { return {1, {word}}; }

enum class Sign : u8 { Unsigned, Signed };

// Operands of one operation have one width. Shift counts lie below it.
class Integers {
 public:
  explicit Integers(const ir::Builder& builder) : b_(builder) {}

  static Scalar constant(u32 bits, i32 value);
  // Extends or truncates.
  Scalar resize(const Scalar& a, u32 bits, Sign sign) const;
  // The same bits, cut into scalars of the given widths.
  std::vector<Scalar> regroup(const std::vector<Scalar>& from,
                              const std::vector<u32>& widths) const;

  Scalar wordwise(hw::AluOp op, const Scalar& a, const Scalar& b) const;
  Scalar select(ir::Operand test, const Scalar& if_set, const Scalar& if_clear) const;
  Scalar add(const Scalar& a, const Scalar& b) const;
  Scalar subtract(const Scalar& a, const Scalar& b) const;
  Scalar multiply(const Scalar& a, const Scalar& b) const;
  Scalar divide(const Scalar& a, const Scalar& b, Sign sign) const;  // of up to 32 bits
  Scalar absolute(const Scalar& a) const;
  Scalar minimum(const Scalar& a, const Scalar& b, Sign sign) const;
  Scalar maximum(const Scalar& a, const Scalar& b, Sign sign) const;

  Scalar shift_left(const Scalar& a, const Scalar& count) const;
  Scalar shift_right(const Scalar& a, const Scalar& count, Sign sign) const;
  // The upper or lower half of high:low after a shift by any count, taken modulo the width.
  Scalar funnel_left(const Scalar& high, const Scalar& low, const Scalar& count) const;
  Scalar funnel_right(const Scalar& high, const Scalar& low, const Scalar& count) const;

  ir::Operand equal(const Scalar& a, const Scalar& b) const;
  ir::Operand greater(const Scalar& a, const Scalar& b, Sign sign) const;
  ir::Operand negative(const Scalar& a) const;

  Scalar count_ones(const Scalar& a) const;
  Scalar leading_zeros(const Scalar& a) const;
  Scalar trailing_zeros(const Scalar& a) const;
  Scalar reverse_bits(const Scalar& a) const;
  Scalar reverse_bytes(const Scalar& a) const;

 private:
  Scalar whole(const Scalar& a, Sign sign) const;
  Scalar carry_chain(hw::AluOp op, hw::AluOp carry_op, const Scalar& a, const Scalar& b) const;
  ir::Operand align_left(ir::Operand high, ir::Operand low, ir::Operand count) const;
  void shift_words(Scalar& a, ir::Operand count, int direction, ir::Operand fill) const;
  Scalar modulo_width(const Scalar& count) const;
  Scalar join(const Scalar& high, const Scalar& low) const;

  ir::Builder b_;
};

}  // namespace r600cl::backend
