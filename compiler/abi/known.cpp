#include "compiler/abi/known.h"

#include <algorithm>

namespace r600cl::compiler {
namespace {

using enum hw::AluOp;

constexpr i64 kModulus = i64{1} << 32;
constexpr i64 kHalf = kModulus / 2;

Known decided(bool always, bool never) { return {never ? 0 : -1, always ? -1 : 0}; }

Known greater(Range a, Range b, i64 margin) {
  return decided(a.low >= b.high + margin, a.high < b.low + margin);
}

bool differ(const Known& a, const Known& b) {
  const auto apart = [](Range x, Range y) { return x.high < y.low || y.high < x.low; };
  const auto has_bit_outside = [](const Known& x, const Known& y) {
    return (x.value().value_or(0) & y.zeros()) != 0;
  };
  return apart(a.as_signed(), b.as_signed()) || apart(a.as_unsigned(), b.as_unsigned()) ||
         has_bit_outside(a, b) || has_bit_outside(b, a);
}

Known sum(const Known& a, const Known& b, bool subtract = false) {
  const Range x = a.range();
  const Range y = subtract ? Range{-b.range().high, -b.range().low} : b.range();
  const bool never_carries = !subtract && (a.zeros() | b.zeros()) == ~u32{0};
  return {x.low + y.low, x.high + y.high,
          never_carries ? a.zeros() & b.zeros()
                        : low_bits(std::min(a.trailing_zeros(), b.trailing_zeros()))};
}

Known product(const Known& a, const Known& b) {
  const u32 zeros = low_bits(a.trailing_zeros() + b.trailing_zeros());
  const Range x = a.range();
  const Range y = b.range();
  const auto bits = [](Range r) { return std::bit_width<u64>(std::max(-r.low, r.high)); };
  if (bits(x) + bits(y) > 60) return {0, kModulus, zeros};
  const auto [low, high] =
      std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
  return {low, high, zeros};
}

Known masked(const Known& a, u32 width) {
  return a.fits(width) ? a : Known(0, low_bits(width), a.zeros() | ~low_bits(width));
}

Known sign_extended(const Known& a, u32 width) {
  if (a.fits_signed(width)) return a;
  const i64 half = i64{1} << (width - 1);
  return {-half, half - 1, a.zeros() & low_bits(width - 1)};
}

Known shifted_left(const Known& a, const Known& count) {
  if (!count.fits(5)) return Known::multiple_of(1U << std::min(a.trailing_zeros(), 31U));
  const auto [least, most] = count.as_unsigned();
  const Known scaled = product(a, {i64{1} << least, i64{1} << most, low_bits(least)});
  if (least != most) return scaled;
  return {scaled.range().low, scaled.range().high, a.zeros() << least | low_bits(least)};
}

Known shifted_right(const Known& a, const Known& count, bool is_signed) {
  const Range x = is_signed ? a.as_signed() : a.as_unsigned();
  const auto [least, most] = count.fits(5) ? count.as_unsigned() : Range{0, 31};
  return {std::min(x.low >> least, x.low >> most), std::max(x.high >> least, x.high >> most),
          least == most ? a.zeros() >> least : 0};
}

Known bitwise(hw::AluOp op, const Known& a, const Known& b) {
  if (a.is_truth() && b.is_truth()) return {-1, 0};
  if (op == AndInt) {
    return {0, std::min(a.as_unsigned().high, b.as_unsigned().high), a.zeros() | b.zeros()};
  }
  const i64 least = op == OrInt ? std::max(a.as_unsigned().low, b.as_unsigned().low) : 0;
  return {least, ~(a.zeros() & b.zeros()), a.zeros() & b.zeros()};
}

Known extreme(Range a, Range b, bool largest, u32 zeros) {
  if (largest) return {std::max(a.low, b.low), std::max(a.high, b.high), zeros};
  return {std::min(a.low, b.low), std::min(a.high, b.high), zeros};
}

}  // namespace

Known::Known(i64 low, i64 high, u32 zeros) : zeros_(zeros) {
  if (high - low < kModulus - 1) {
    const i64 start = static_cast<i32>(low);
    range_ = {start, start + (high - low)};
  }
  const Range plain = as_unsigned();
  if (const i64 most = ~zeros_; most < plain.high && most - plain.low < range_.high - range_.low) {
    range_ = {std::min(plain.low, most), most};
  }
  zeros_ |= ~low_bits(std::bit_width<u64>(as_unsigned().high));
}

Range Known::as_unsigned() const {
  if (range_.within(0, kModulus - 1)) return range_;
  if (range_.high < 0) return {range_.low + kModulus, range_.high + kModulus};
  return {0, kModulus - 1};
}

Range Known::as_signed() const {
  if (range_.within(-kHalf, kHalf - 1)) return range_;
  return {-kHalf, kHalf - 1};
}

std::optional<u32> Known::value() const {
  if (range_.low != range_.high) return std::nullopt;
  return static_cast<u32>(range_.low);
}

Known Known::either(const Known& a, const Known& b) {
  const auto hull = [](Range x, Range y) {
    return Range{std::min(x.low, y.low), std::max(x.high, y.high)};
  };
  const Range with_sign = hull(a.as_signed(), b.as_signed());
  const Range without = hull(a.as_unsigned(), b.as_unsigned());
  const Range best =
      with_sign.high - with_sign.low < without.high - without.low ? with_sign : without;
  return {best.low, best.high, a.zeros() & b.zeros()};
}

Known Known::result_of(hw::AluOp op, const Known& a, const Known& b, const Known& c) {
  const u32 common_zeros = a.zeros() & b.zeros();
  switch (op) {
    case AddInt: return sum(a, b);
    case SubInt: return sum(a, b, true);
    case NotInt: return sum(exactly(~u32{0}), a, true);
    case MulLoInt:
    case MulLoUint: return product(a, b);
    case MulUint24: return product(masked(a, 24), masked(b, 24));
    case MulInt24: return product(sign_extended(a, 24), sign_extended(b, 24));
    case MulAddUint24: return sum(result_of(MulUint24, a, b, c), c);
    case MulAddInt24: return sum(result_of(MulInt24, a, b, c), c);
    case MulHiUint:
      return {0, static_cast<i64>(u64(a.as_unsigned().high) * u64(b.as_unsigned().high) >> 32)};
    case AddcUint: return {0, (a.as_unsigned().high + b.as_unsigned().high) / kModulus};
    case SubbUint: return {0, a.as_unsigned().low < b.as_unsigned().high ? 1 : 0};
    case MinInt:
    case MaxInt: return extreme(a.as_signed(), b.as_signed(), op == MaxInt, common_zeros);
    case MinUint:
    case MaxUint: return extreme(a.as_unsigned(), b.as_unsigned(), op == MaxUint, common_zeros);

    case AndInt:
    case OrInt:
    case XorInt: return bitwise(op, a, b);
    case LshlInt: return shifted_left(a, b);
    case LshrInt:
    case AshrInt: return shifted_right(a, b, op == AshrInt);
    case BfeUint: return c.value() ? masked(shifted_right(a, b, false), *c.value() % 32) : Known();
    case BfeInt:
      if (c.value().value_or(0) % 32 == 0) return {};
      return sign_extended(shifted_right(a, b, true), *c.value() % 32);
    case BfiInt: return {0, kModulus, b.zeros() & c.zeros()};
    case BcntInt: return {0, 32};
    case FfbhUint:
    case FfblInt: return {-1, 31};

    case CndEInt:
    case CndGtInt:
    case CndGeInt: return either(b, c);
    case SetEInt: return decided(false, differ(a, b));
    case SetNeInt: return decided(differ(a, b), false);
    case SetGtInt: return greater(a.as_signed(), b.as_signed(), 1);
    case SetGeInt: return greater(a.as_signed(), b.as_signed(), 0);
    case SetGtUint: return greater(a.as_unsigned(), b.as_unsigned(), 1);
    case SetGeUint: return greater(a.as_unsigned(), b.as_unsigned(), 0);
    case SetEDx10:
    case SetNeDx10:
    case SetGtDx10:
    case SetGeDx10: return {-1, 0};
    default: return {};
  }
}

}  // namespace r600cl::compiler
