#include "compiler/backend/import/integers.h"

#include <algorithm>
#include <bit>

#include "compiler/backend/error.h"

namespace r600cl::backend {

using enum hw::AluOp;
using ir::kFalse;
using ir::kTrue;
using ir::literal;
using ir::Operand;

Scalar Integers::constant(u32 bits, i32 value) {
  Scalar result{bits, std::vector(divide_up(bits, 32), value < 0 ? kTrue : kFalse)};
  result.words[0] = literal(value);
  return result;
}

Scalar Integers::resize(const Scalar& a, u32 bits, Sign sign) const {
  Scalar result{bits, a.words};
  const bool is_signed = sign == Sign::Signed;
  const bool already_extended = a.bits % 32 == 0 || (a.bits == 1 && is_signed);
  if (bits > a.bits && !already_extended) {
    result.words.back() = b_.extract(a.words.back(), 0, a.bits % 32, is_signed);
  }
  const size_t count = divide_up(bits, 32);
  const bool spreads_sign = is_signed && count > a.words.size();
  result.words.resize(count, spreads_sign ? b_.extract(result.words.back(), 31, 1, true) : kFalse);
  return result;
}

Scalar Integers::whole(const Scalar& a, Sign sign) const {
  return resize(a, round_up(a.bits, 32), sign);
}

std::vector<Scalar> Integers::regroup(const std::vector<Scalar>& from,
                                      const std::vector<u32>& widths) const {
  auto source = from.begin();
  u32 position = 0;  // in *source
  const auto take = [&](u32 width) {
    Operand word = kFalse;
    for (u32 filled = 0; filled < width && source != from.end();) {
      const u32 count = std::min({width - filled, source->bits - position, 32 - position % 32});
      const Operand piece = b_.shift_right(source->words[position / 32], position % 32);
      word = count == width ? piece : b_.pack(word, piece, filled, count);
      filled += count;
      position += count;
      if (position == source->bits) {
        ++source;
        position = 0;
      }
    }
    return word;
  };
  std::vector<Scalar> result;
  for (const u32 bits : widths) {
    Scalar& scalar = result.emplace_back(Scalar{.bits = bits});
    for (u32 done = 0; done < bits; done += 32)
      scalar.words.push_back(take(std::min(bits - done, 32U)));
  }
  return result;
}

Scalar Integers::wordwise(hw::AluOp op, const Scalar& a, const Scalar& b) const {
  Scalar result = a;
  for (size_t i = 0; i < a.words.size(); ++i) result.words[i] = b_.alu(op, a.words[i], b.words[i]);
  return result;
}

Scalar Integers::select(Operand test, const Scalar& if_set, const Scalar& if_clear) const {
  Scalar result = if_set;
  for (size_t i = 0; i < result.words.size(); ++i) {
    result.words[i] = b_.select(test, if_set.words[i], if_clear.words[i]);
  }
  return result;
}

Scalar Integers::carry_chain(hw::AluOp op, hw::AluOp carry_op, const Scalar& a,
                             const Scalar& b) const {
  const auto carry_of = [&](Operand x, Operand y) {
    return y == kFalse ? kFalse : b_.alu(carry_op, x, y);
  };
  Scalar result = a;
  Operand carry = kFalse;
  for (size_t i = 0; i < a.words.size(); ++i) {
    const Operand partial = b_.alu(op, a.words[i], b.words[i]);
    result.words[i] = b_.alu(op, partial, carry);
    if (i + 1 == a.words.size()) break;
    const Operand first = carry_of(a.words[i], b.words[i]);
    carry = b_.bit_or(first, carry_of(partial, carry));
  }
  return result;
}

Scalar Integers::add(const Scalar& a, const Scalar& b) const {
  return carry_chain(AddInt, AddcUint, a, b);
}

Scalar Integers::subtract(const Scalar& a, const Scalar& b) const {
  return carry_chain(SubInt, SubbUint, a, b);
}

Scalar Integers::multiply(const Scalar& a, const Scalar& b) const {
  const bool is_small = a.bits <= 24 && !b.low().is_literal();
  if (is_small) return wordwise(MulUint24, a, b);
  const size_t count = a.words.size();
  Scalar sum = constant(a.bits, 0);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; i + j < count; ++j) {
      if (a.words[i] == kFalse || b.words[j] == kFalse) continue;
      Scalar product = constant(a.bits, 0);
      product.words[i + j] = b_.multiply(a.words[i], b.words[j]);
      if (i + j + 1 < count) product.words[i + j + 1] = b_.alu(MulHiUint, a.words[i], b.words[j]);
      sum = add(product, sum);
    }
  }
  return sum;
}

Scalar Integers::divide(const Scalar& a, const Scalar& b, Sign sign) const {
  if (a.bits > 32) throw InternalError("a wide division reached the back end");
  const ir::Operands operands{whole(a, sign).low(), whole(b, sign).low()};
  return {a.bits, {b_.emit(ir::Divide{sign == Sign::Signed}, operands, 1)[0]}};
}

Scalar Integers::absolute(const Scalar& a) const {
  const Scalar extended = whole(a, Sign::Signed);
  const Scalar negated = subtract(constant(extended.bits, 0), extended);
  if (a.bits <= 32) return {a.bits, wordwise(MaxInt, extended, negated).words};
  return {a.bits, select(negative(extended), negated, extended).words};
}

Scalar Integers::minimum(const Scalar& a, const Scalar& b, Sign sign) const {
  if (a.bits > 32) return select(greater(a, b, sign), b, a);
  const Scalar x = whole(a, sign);
  return {a.bits, wordwise(sign == Sign::Signed ? MinInt : MinUint, x, whole(b, sign)).words};
}

Scalar Integers::maximum(const Scalar& a, const Scalar& b, Sign sign) const {
  if (a.bits > 32) return select(greater(a, b, sign), a, b);
  const Scalar x = whole(a, sign);
  return {a.bits, wordwise(sign == Sign::Signed ? MaxInt : MaxUint, x, whole(b, sign)).words};
}

// The upper dword of high:low << (count & 31).
Operand Integers::align_left(Operand high, Operand low, Operand count) const {
  const Operand aligned = b_.alu(BitAlignInt, high, low, b_.subtract(kFalse, count));
  return high == low ? aligned : b_.select(b_.bit_and(count, literal(31)), aligned, high);
}

// Moves dwords by count / 32 places, one bit of the count at a time.
void Integers::shift_words(Scalar& a, Operand count, int direction, Operand fill) const {
  const int size = static_cast<int>(a.words.size());
  for (int places = 1; places < size; places *= 2) {
    Scalar moved = a;
    for (int i = 0; i < size; ++i) {
      const int source = i + direction * places;
      moved.words[i] = source >= 0 && source < size ? a.words[source] : fill;
    }
    a = select(b_.bit_and(count, literal(32 * places)), moved, a);
  }
}

Scalar Integers::shift_left(const Scalar& a, const Scalar& count) const {
  const Operand n = whole(count, Sign::Unsigned).low();
  Scalar result = a;
  result.words[0] = b_.alu(LshlInt, a.low(), a.bits <= 32 ? n : b_.bit_and(n, literal(31)));
  for (size_t i = 1; i < a.words.size(); ++i) {
    result.words[i] = align_left(a.words[i], a.words[i - 1], n);
  }
  shift_words(result, n, -1, kFalse);
  return result;
}

Scalar Integers::shift_right(const Scalar& a, const Scalar& count, Sign sign) const {
  const Operand n = whole(count, Sign::Unsigned).low();
  Scalar result{a.bits, whole(a, sign).words};
  const Operand top = result.words.back();
  for (size_t i = 0; i + 1 < a.words.size(); ++i) {
    result.words[i] = b_.alu(BitAlignInt, result.words[i + 1], result.words[i], n);
  }
  const bool is_signed = sign == Sign::Signed;
  result.words.back() =
      b_.alu(is_signed ? AshrInt : LshrInt, top, a.bits <= 32 ? n : b_.bit_and(n, literal(31)));
  shift_words(result, n, 1, is_signed && a.bits > 32 ? b_.extract(top, 31, 1, true) : kFalse);
  return result;
}

Scalar Integers::modulo_width(const Scalar& count) const {
  const Scalar width = constant(count.bits, static_cast<i32>(count.bits));
  if (std::has_single_bit(count.bits))
    return dword(b_.bit_and(count.low(), literal(count.bits - 1)));
  if (count.bits <= 32) {
    return whole(subtract(count, multiply(divide(count, width, Sign::Unsigned), width)),
                 Sign::Unsigned);
  }
  // Optimisation makes such widths only of counts that are known to be small.
  return dword(count.low());
}

Scalar Integers::join(const Scalar& high, const Scalar& low) const {
  return regroup({low, high}, {2 * low.bits}).front();
}

Scalar Integers::funnel_left(const Scalar& high, const Scalar& low, const Scalar& count) const {
  if (high.bits == 32) return dword(align_left(high.low(), low.low(), count.low()));
  const Scalar both = join(high, low);
  return regroup({shift_left(both, modulo_width(count))}, {low.bits, low.bits}).back();
}

Scalar Integers::funnel_right(const Scalar& high, const Scalar& low, const Scalar& count) const {
  if (high.bits == 32) return dword(b_.alu(BitAlignInt, high.low(), low.low(), count.low()));
  const Scalar both = join(high, low);
  return resize(shift_right(both, modulo_width(count), Sign::Unsigned), low.bits, Sign::Unsigned);
}

Operand Integers::equal(const Scalar& a, const Scalar& b) const {
  const Scalar x = whole(a, Sign::Unsigned);
  Operand all = kTrue;
  for (const Operand same : wordwise(SetEInt, x, whole(b, Sign::Unsigned)).words) {
    all = b_.bit_and(all, same);
  }
  return all;
}

Operand Integers::greater(const Scalar& a, const Scalar& b, Sign sign) const {
  const Scalar x = whole(a, sign);
  const Scalar y = whole(b, sign);
  Operand result;
  for (size_t i = 0; i < x.words.size(); ++i) {
    const bool has_sign = sign == Sign::Signed && i + 1 == x.words.size();
    const Operand here = b_.alu(has_sign ? SetGtInt : SetGtUint, x.words[i], y.words[i]);
    result = i == 0 ? here : b_.select(b_.bit_xor(x.words[i], y.words[i]), here, result);
  }
  return result;
}

Operand Integers::negative(const Scalar& a) const {
  return b_.alu(SetGtInt, kFalse, whole(a, Sign::Signed).words.back());
}

Scalar Integers::count_ones(const Scalar& a) const {
  Operand sum = kFalse;
  for (const Operand word : whole(a, Sign::Unsigned).words)
    sum = b_.add(sum, b_.alu(BcntInt, word));
  return resize(dword(sum), a.bits, Sign::Unsigned);
}

// FFBH and FFBL give -1 for a dword of zeros, which an OR keeps and an unsigned minimum passes
// over.
Scalar Integers::leading_zeros(const Scalar& a) const {
  const Scalar x = whole(a, Sign::Unsigned);
  Operand count = literal(x.bits);
  for (u32 i = 0; i < x.words.size(); ++i) {
    const Operand here = b_.bit_or(b_.alu(FfbhUint, x.words[i]), literal(x.bits - 32 * (i + 1)));
    count = b_.alu(MinUint, here, count);
  }
  return resize(dword(b_.subtract(count, literal(x.bits - a.bits))), a.bits, Sign::Unsigned);
}

Scalar Integers::trailing_zeros(const Scalar& a) const {
  Operand count = literal(a.bits);
  for (u32 i = 0; i < a.words.size(); ++i) {
    count = b_.alu(MinUint, b_.bit_or(b_.alu(FfblInt, a.words[i]), literal(32 * i)), count);
  }
  return resize(dword(count), a.bits, Sign::Unsigned);
}

Scalar Integers::reverse_bits(const Scalar& a) const {
  Scalar result{round_up(a.bits, 32), {a.words.rbegin(), a.words.rend()}};
  for (Operand& word : result.words) word = b_.alu(BfrevInt, word);
  const Scalar surplus = dword(literal(result.bits - a.bits));
  return {a.bits, shift_right(result, surplus, Sign::Unsigned).words};
}

Scalar Integers::reverse_bytes(const Scalar& a) const {
  Scalar result{round_up(a.bits, 32), {a.words.rbegin(), a.words.rend()}};
  for (Operand& word : result.words) {
    const Operand even = b_.alu(BitAlignInt, word, word, literal(24));
    const Operand odd = b_.alu(BitAlignInt, word, word, literal(8));
    word = b_.alu(BfiInt, literal(0x00FF00FF), even, odd);
  }
  const Scalar surplus = dword(literal(result.bits - a.bits));
  return {a.bits, shift_right(result, surplus, Sign::Unsigned).words};
}

}  // namespace r600cl::backend
