// What each ALU opcode computes, for the simulator and for constant folding. Values are bits.
// The templates have no branches or calls, so a loop over lanes around one vectorises.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "hardware/isa/alu.h"
#include "hardware/isa/floats.h"
#include "hardware/isa/host_math.h"
#include "hardware/isa/transcendental.h"

namespace r600cl::hw {

// The ALU flushes float denormals. A thread that has told its processor to do the same (FTZ and
// DAZ) need not spend instructions on it.
enum class Flushing : u8 { InCode, ByHost };

namespace detail {

template <Flushing F>
[[gnu::always_inline]] constexpr float operand(u32 bits) {
  return as_float(F == Flushing::InCode ? flush_denormal(bits) : bits);
}
template <Flushing F>
[[gnu::always_inline]] constexpr u32 result(float value) {
  return bits_of(operand<F>(bits_of(value)));
}

constexpr u32 all_ones_if(bool condition) { return condition ? ~0U : 0U; }
constexpr u32 one_if(bool condition) { return condition ? bits_of(1.0F) : 0U; }
constexpr u32 low_bits(u32 count) { return (1U << (count & 31)) - 1; }
constexpr u32 high_half(u64 value) { return static_cast<u32>(value >> 32); }
constexpr i32 signed24(u32 value) { return static_cast<i32>(value << 8) >> 8; }
constexpr u32 unsigned24(u32 value) { return value & low_bits(24); }
constexpr u32 first_bit_from_top(u32 value) { return value == 0 ? ~0U : std::countl_zero(value); }
// Zero times anything is zero.
constexpr float legacy_product(float a, float b) { return a == 0 || b == 0 ? 0.0F : a * b; }
constexpr float without_infinity(float value) {
  return std::clamp(value, std::numeric_limits<float>::lowest(), std::numeric_limits<float>::max());
}

constexpr u32 signed_field(u32 value, u32 offset, u32 width) {
  const auto field = static_cast<u32>(static_cast<i32>(value) >> (offset & 31));
  const u32 unused = -width & 31;
  return unused == 0 ? 0 : static_cast<u32>(static_cast<i32>(field << unused) >> unused);
}

// Of each pair of bytes. The lowest bit of that byte of `round_up` decides a half.
constexpr u32 byte_averages(u32 a, u32 b, u32 round_up) {
  return (a & b) + ((a ^ b) >> 1 & 0x7F7F'7F7F) + ((a ^ b) & round_up & 0x0101'0101);
}

constexpr u32 sum_of_byte_distances(u32 a, u32 b) {
  const auto distance = [&](u32 shift) {
    const u32 x = a >> shift & 0xFF;
    const u32 y = b >> shift & 0xFF;
    return std::max(x, y) - std::min(x, y);
  };
  return distance(0) + distance(8) + distance(16) + distance(24);
}

// Toward zero, saturating. NaN gives 0. The manuals have a finite value wrap instead, so code must
// not count on either.
constexpr u32 to_int(float value) {
  const bool fits = value >= -0x1p31F && value < 0x1p31F;
  const u32 beyond = value > 0 ? ~kSignBit : (value < 0 ? kSignBit : 0);
  const auto converted = static_cast<u32>(static_cast<i32>(fits ? value : 0.0F));
  return fits ? converted : beyond;
}
constexpr u32 to_uint(float value) {
  return static_cast<u32>(value > 0 && value < 0x1p32F ? value : 0.0F) |
         all_ones_if(value >= 0x1p32F);
}

}  // namespace detail

// Not for info(Op).special(). Operands that the opcode lacks are ignored. An approximate opcode
// gives a value near the middle of its error bound: see approximation.h. A PRED_SET gives 0 where
// its test holds: see predicate_holds().
template <AluOp Op, Flushing F = Flushing::InCode>
  requires(!info(Op).special())
[[gnu::always_inline]] inline u32 evaluate(u32 a, u32 b, u32 c) {
  using enum AluOp;
  using namespace detail;
  const float x = operand<F>(a);
  const float y = operand<F>(b);
  const float z = operand<F>(c);
  const auto i = static_cast<i32>(a);
  const auto j = static_cast<i32>(b);

  switch (Op) {
    case Add: return result<F>(x + y);
    case Mul: return result<F>(legacy_product(x, y));
    case MulIeee: return result<F>(x * y);
    case MulAdd: return result<F>(as_float(result<F>(legacy_product(x, y))) + z);
    case MulAddIeee: return result<F>(as_float(result<F>(x * y)) + z);
    case Fma: return result<F>(std::fma(x, y, z));
    case Max: return flush_denormal(x >= y ? a : b);
    case Min: return flush_denormal(x < y ? a : b);
    case MaxDx10: return x >= y || y != y ? a : b;
    case MinDx10: return x < y || y != y ? a : b;
    case Fract: return result<F>(x - std::floor(x));
    case Trunc: return bits_of(std::trunc(x));
    case Rndne: return bits_of(host::round_even(x));
    // These would make a whole number of a denormal on a host that rounds in software.
    case Ceil: return bits_of(std::ceil(as_float(flush_denormal(a))));
    case Floor: return bits_of(std::floor(as_float(flush_denormal(a))));

    case ExpIeee: return bits_of(transcendental::exp2(x));
    case LogIeee: return bits_of(transcendental::log2(x));
    case LogClamped: return bits_of(without_infinity(transcendental::log2(x)));
    case RecipIeee: return result<F>(1.0F / x);
    case RecipClamped: return result<F>(without_infinity(1.0F / x));
    case RecipSqrtIeee: return bits_of(1.0F / host::sqrt(x));
    case RecipSqrtClamped: return bits_of(without_infinity(1.0F / host::sqrt(x)));
    case SqrtIeee: return bits_of(host::sqrt(x));
    case Sin: return bits_of(transcendental::sin(x));
    case Cos: return bits_of(transcendental::cos(x));

    case Mov: return a;
    case CndE: return x == 0 ? b : c;
    case CndGt: return x > 0 ? b : c;
    case CndGe: return x >= 0 ? b : c;
    case CndEInt: return i == 0 ? b : c;
    case CndGtInt: return i > 0 ? b : c;
    case CndGeInt: return i >= 0 ? b : c;

    case SetE: return one_if(x == y);
    case SetGt: return one_if(x > y);
    case SetGe: return one_if(x >= y);
    case SetNe: return one_if(x != y);
    case SetEDx10: return all_ones_if(x == y);
    case SetGtDx10: return all_ones_if(x > y);
    case SetGeDx10: return all_ones_if(x >= y);
    case SetNeDx10: return all_ones_if(x != y);
    case SetEInt: return all_ones_if(i == j);
    case SetGtInt: return all_ones_if(i > j);
    case SetGeInt: return all_ones_if(i >= j);
    case SetNeInt: return all_ones_if(i != j);
    case SetGtUint: return all_ones_if(a > b);
    case SetGeUint: return all_ones_if(a >= b);
    case PredSetE: return one_if(!(x == y));
    case PredSetGt: return one_if(!(x > y));
    case PredSetGe: return one_if(!(x >= y));
    case PredSetNe: return one_if(!(x != y));
    case PredSetEInt: return one_if(!(i == j));
    case PredSetGtInt: return one_if(!(i > j));
    case PredSetGeInt: return one_if(!(i >= j));
    case PredSetNeInt: return one_if(!(i != j));
    case PredSetGtUint: return one_if(!(a > b));
    case PredSetGeUint: return one_if(!(a >= b));

    case AddInt: return a + b;
    case SubInt: return a - b;
    case MaxInt: return i > j ? a : b;
    case MinInt: return i < j ? a : b;
    case MaxUint: return a > b ? a : b;
    case MinUint: return a < b ? a : b;
    case AddcUint: return a + b < a ? 1 : 0;
    case SubbUint: return a < b ? 1 : 0;
    case MulLoInt:
    case MulLoUint: return a * b;
    case MulHiInt: return high_half(i64{i} * j);
    case MulHiUint: return high_half(u64{a} * b);
    case MulUint24: return unsigned24(a) * unsigned24(b);
    case MulHiUint24: return high_half(u64{unsigned24(a)} * unsigned24(b));
    case MulAddUint24: return (unsigned24(a) * unsigned24(b)) + c;
    case MulInt24: return static_cast<u32>(i64{signed24(a)} * signed24(b));
    case MulHiInt24: return high_half(i64{signed24(a)} * signed24(b));
    case MulAddInt24: return static_cast<u32>(i64{signed24(a)} * signed24(b)) + c;
    case RecipUint: return static_cast<u32>(a < 2 ? 0x1p32 - 1 : 0x1p32 / a);

    case AshrInt: return i >> (b & 31);
    case LshrInt: return a >> (b & 31);
    case LshlInt: return a << (b & 31);
    case AndInt: return a & b;
    case OrInt: return a | b;
    case XorInt: return a ^ b;
    case NotInt: return ~a;
    case BfrevInt: return host::reverse_bits(a);
    case BcntInt: return std::popcount(a);
    case FfbhUint: return first_bit_from_top(a);
    case FfbhInt: return first_bit_from_top(i < 0 ? ~a : a);
    case FfblInt: return a == 0 ? ~0U : std::countr_zero(a);
    case BfmInt: return low_bits(a) << (b & 31);
    case BfeUint: return (a >> (b & 31)) & low_bits(c);
    case BfeInt: return signed_field(a, b, c);
    case BfiInt: return (a & b) | (~a & c);
    case BitAlignInt: return host::funnel_right(a, b, c);
    case ByteAlignInt: return host::funnel_right(a, b, c * 8);

    case LerpUint: return byte_averages(a, b, c);
    case SadAccumUint: return sum_of_byte_distances(a, b) + c;
    case SadAccumHiUint: return (sum_of_byte_distances(a, b) << 16) + c;

    case FltToInt: return to_int(x);
    case FltToIntFloor:  // a NaN counts as the infinity of its sign
      return to_int(
          std::floor(as_float(x != x ? a & (kSignBit | kExponentBits) : flush_denormal(a))));
    case FltToUint: return to_uint(x);
    case IntToFlt: return bits_of(static_cast<float>(i));
    case UintToFlt: return bits_of(static_cast<float>(a));
    case Flt32ToFlt16: return float_to_half(a);
    case Flt16ToFlt32: return half_to_float(a);
    case Ubyte0Flt: return bits_of(static_cast<u8>(a));
    case Ubyte1Flt: return bits_of(static_cast<u8>(a >> 8));
    case Ubyte2Flt: return bits_of(static_cast<u8>(a >> 16));
    case Ubyte3Flt: return bits_of(static_cast<u8>(a >> 24));

    default: __builtin_unreachable();
  }
}

// The same for an opcode that is known only at run time. Throws std::invalid_argument for a
// special one.
u32 evaluate(AluOp op, u32 a, u32 b = 0, u32 c = 0);

// From the result of a PRED_SET, before output modifiers.
constexpr bool predicate_holds(u32 result) { return result == 0; }

constexpr u32 modify_operand(u32 bits, bool abs, bool neg) {
  return (bits & ~(abs ? kSignBit : 0)) ^ (neg ? kSignBit : 0);
}

// Clamping turns NaN into 0, as DX10_CLAMP asks.
template <Flushing F = Flushing::InCode>
constexpr u32 modify_result(u32 bits, OutputModifier omod, bool clamp) {
  if (omod == OutputModifier::None && !clamp) return bits;
  constexpr std::array<float, 4> kFactors{1, 2, 4, 0.5};
  const float value = detail::operand<F>(bits) * kFactors[static_cast<size_t>(omod)];
  return detail::result<F>(clamp ? (value > 0 ? std::min(value, 1.0F) : 0.0F) : value);
}

// MBCNT_32LO_ACCUM_PREV_INT and MBCNT_32HI_INT: the bits of `mask` that stand for lanes below this
// one, in the lower or upper half of a wavefront. The first adds the result of the next slot.
constexpr u32 count_lower_lanes(AluOp op, u32 mask, unsigned lane) {
  const u64 lanes = u64{mask} << (op == AluOp::Mbcnt32hiInt ? 32 : 0);
  return std::popcount(lanes & ((u64{1} << lane) - 1));
}

// FLT_TO_UINT4: the low byte of each conversion, the first lowest. It does not saturate at 255.
u32 pack_bytes(const std::array<u32, kChannels>& floats);

// For info(op).is_reduction(). Takes each slot's two operands, after their modifiers. Every slot
// gives the result.
u32 reduce(AluOp op, const std::array<u32, 2 * kChannels>& operands);

}  // namespace r600cl::hw
