// What the opcodes for doubles compute, on the lists of dwords that slots.h describes. They round
// as the calling thread does, which must not flush denormals. As in evaluate.h, the templates have
// no branches or calls, so a loop over lanes around one vectorises.
#pragma once

#include "hardware/isa/evaluate.h"
#include "hardware/isa/slots.h"

namespace r600cl::hw {

using DoubleOperands = std::array<u32, kMaxOperandDwords>;
using DoubleResults = std::array<u32, kMaxResultDwords>;

// Which denormal doubles are kept. The others become zeros of their sign.
struct DoubleDenormals {
  bool in = true;
  bool out = true;
};

// No bound is published for the rough opcodes. Their high dword is taken to be at most this far
// from that of the true value, which makes a relative error below 2^-18.
inline constexpr i32 kRoughError = 2;

namespace detail {

constexpr u32 biased_exponent(u32 high) { return high >> 20 & 0x7FF; }

[[gnu::always_inline]] constexpr double flushed(double value, bool keeps) {
  const auto bits = std::bit_cast<u64>(value);
  const bool flushes = !keeps && (bits & u64{0x7FF} << 52) == 0;
  return std::bit_cast<double>(flushes ? bits & u64{kSignBit} << 32 : bits);
}

[[gnu::always_inline]] constexpr double power_of_two(i64 exponent) {
  return std::bit_cast<double>(static_cast<u64>(exponent + 1023) << 52);
}

struct Frexp {
  double fraction;
  i32 exponent;
};

// Zeros, infinities and NaNs are their own fractions.
[[gnu::always_inline]] constexpr Frexp frexp(double value) {
  const bool is_small = __builtin_fabs(value) < 0x1p-1022;
  const auto bits = std::bit_cast<u64>(value * (is_small ? 0x1p54 : 1));
  const auto biased = static_cast<i32>(biased_exponent(high_half(bits)));
  const bool is_plain = biased != 0 && biased != 0x7FF;
  const auto fraction = std::bit_cast<double>((bits & ~(u64{0x7FF} << 52)) | u64{1022} << 52);
  return {is_plain ? fraction : value, is_plain ? biased - 1022 - (is_small ? 54 : 0) : 0};
}

// The first product is exact, so there is one rounding.
[[gnu::always_inline]] constexpr double ldexp(double value, i32 by) {
  const Frexp parts = frexp(value);
  const i64 exponent = std::clamp<i64>(i64{parts.exponent} + by, -1100, 1100);
  return parts.fraction * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
}

[[gnu::always_inline]] constexpr bool is_below(double a, double b) {
  return a == b ? std::bit_cast<i64>(a) < 0 : a < b;
}

}  // namespace detail

// The operands have had their modifiers. A rough opcode gives the true value's high dword.
template <AluOp Op>
  requires(info(Op).is_double())
[[gnu::always_inline]] inline DoubleResults evaluate_double(const DoubleOperands& in,
                                                            DoubleDenormals denormals) {
  using enum AluOp;
  using namespace detail;
  const auto operand = [&](size_t low) {
    return flushed(std::bit_cast<double>(u64{in[low + 1]} << 32 | in[low]), denormals.in);
  };
  const auto split = [&](double value) -> DoubleResults {
    const auto bits = std::bit_cast<u64>(flushed(value, denormals.out));
    return {static_cast<u32>(bits), high_half(bits)};
  };
  const double a = operand(0);
  const double b = operand(2);

  switch (Op) {
    case Add64: return split(a + b);
    case Mul64: return split(a * b);
    case Fma64: return split(std::fma(a, b, operand(4)));
    case Min64: return split(is_below(a, b) ? a : b);
    case Max64: return split(is_below(b, a) ? a : b);
    case Fract64: {
      const double rest = __builtin_fabs(a - std::floor(a));
      return split(rest == 1 ? 1 - 0x1p-53 : rest);
    }
    case Ldexp64: return split(ldexp(a, static_cast<i32>(in[2])));
    case Frexp64: {
      const Frexp parts = frexp(a);
      const bool is_finite = biased_exponent(in[1]) != 0x7FF;
      const DoubleResults fraction = split(is_finite ? parts.fraction : -__builtin_nan(""));
      return {is_finite ? static_cast<u32>(parts.exponent) : ~0U, fraction[0], fraction[1]};
    }
    case SetE64: return {all_ones_if(a == b)};
    case SetNe64: return {all_ones_if(a != b)};
    case SetGt64: return {all_ones_if(a > b)};
    case SetGe64: return {all_ones_if(a >= b)};
    case Flt64ToFlt32: return {flush_denormal(bits_of(static_cast<float>(a)))};
    case Flt32ToFlt64: return split(as_float(flush_denormal(in[0])));
    case Recip64: return {split(1 / a)[1]};
    case RecipSqrt64: return {split(1 / host::sqrt(a))[1]};
    case Sqrt64: return {split(host::sqrt(a))[1]};
    default: __builtin_unreachable();
  }
}

// The same for an opcode that is known only at run time. Throws std::invalid_argument if it is not
// for doubles.
DoubleResults evaluate_double(AluOp op, const DoubleOperands& in, DoubleDenormals denormals = {});

// For any wide opcode, with denormal doubles kept.
DoubleResults evaluate_wide(AluOp op, const DoubleOperands& in);

// What silicon might give in place of a rough opcode's result: the least magnitude at `position`
// -1 and the greatest at 1. The ends of the range, and what lies beyond them, are exact.
constexpr u32 roughen(u32 high, float position) {
  const bool is_inside = detail::biased_exponent(high) - 2 < 0x7FE - 2;
  return high + (is_inside ? static_cast<i32>(position * (kRoughError + 0.99F)) : 0);
}

}  // namespace r600cl::hw
