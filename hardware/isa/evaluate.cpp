#include "hardware/isa/evaluate.h"

#include <cmath>
#include <stdexcept>

namespace r600cl::hw {
namespace {

using Evaluator = u32 (*)(u32, u32, u32);

template <AluOp Op>
constexpr Evaluator evaluator() {
  if constexpr (info(Op).special()) {
    return nullptr;
  } else {
    return [](u32 a, u32 b, u32 c) { return evaluate<Op>(a, b, c); };
  }
}

constexpr std::array kEvaluators{
#define R600CL_ALU_OP(op, ...) evaluator<AluOp::op>(),
#include "hardware/isa/alu_ops.def"
};

using SlotResults = std::array<u32, kChannels>;

double flushed(double value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0, value) : value;
}

double join(u32 high, u32 low) { return flushed(std::bit_cast<double>((u64{high} << 32) | low)); }

// The low dword first, in both pairs of slots.
SlotResults split(double value) {
  const auto bits = std::bit_cast<u64>(flushed(value));
  const auto low = static_cast<u32>(bits);
  const u32 high = detail::high_half(bits);
  return {low, high, low, high};
}

SlotResults everywhere(u32 bits) { return {bits, bits, bits, bits}; }

// All that the reciprocals and roots of doubles give.
SlotResults high_dword(double value) { return everywhere(split(value)[1]); }

bool is_below(double a, double b) { return a == b ? std::signbit(a) : a < b; }

SlotResults dot(AluOp multiply, const SlotOperands& operands) {
  const auto term = [&](unsigned slot) {
    return evaluate(multiply, operands[slot][0], operands[slot][1]);
  };
  const auto add = [](u32 a, u32 b) { return evaluate(AluOp::Add, a, b); };
  return everywhere(add(add(term(0), term(1)), add(term(2), term(3))));
}

}  // namespace

u32 evaluate(AluOp op, u32 a, u32 b, u32 c) {
  const Evaluator function = kEvaluators[static_cast<size_t>(op)];
  if (function == nullptr) throw std::invalid_argument("the opcode is no function of its operands");
  return function(a, b, c);
}

SlotResults evaluate_across_slots(AluOp op, const SlotOperands& operands) {
  // The first slot reads the high dwords, and the last of the pair or of all four the low ones.
  const unsigned low_slot = op == AluOp::Mul64 || op == AluOp::Fma64 ? 3 : 1;
  const auto operand = [&](unsigned i) { return join(operands[0][i], operands[low_slot][i]); };
  const double a = operand(0);
  const double b = operand(1);
  const double in_one_slot = join(operands[0][0], operands[0][1]);

  using enum AluOp;
  switch (op) {
    case Dot4: return dot(Mul, operands);
    case Dot4Ieee: return dot(MulIeee, operands);
    case Add64: return split(a + b);
    case Mul64: return split(a * b);
    case Fma64: return split(std::fma(a, b, operand(2)));
    case Min64: return split(is_below(a, b) ? a : b);
    case Max64: return split(is_below(b, a) ? a : b);
    case Fract64: return split(a - std::floor(a));
    case Ldexp64: return split(std::ldexp(a, static_cast<i32>(operands[0][1])));
    case SetE64: return everywhere(detail::all_ones_if(a == b));
    case SetNe64: return everywhere(detail::all_ones_if(a != b));
    case SetGt64: return everywhere(detail::all_ones_if(a > b));
    case SetGe64: return everywhere(detail::all_ones_if(a >= b));
    case Flt64ToFlt32: return {flush_denormal(bits_of(static_cast<float>(a)))};
    case Flt32ToFlt64: return split(as_float(flush_denormal(operands[0][0])));
    case Recip64: return high_dword(1 / in_one_slot);
    case RecipSqrt64: return high_dword(1 / std::sqrt(in_one_slot));
    case Sqrt64: return high_dword(std::sqrt(in_one_slot));
    case Frexp64: {
      int exponent = 0;
      SlotResults results = split(std::isinf(a) ? std::nan("") : std::frexp(a, &exponent));
      results[0] = 0;
      results[1] = std::isfinite(a) ? exponent : -1;
      return results;
    }
    default: throw std::invalid_argument("the opcode does not work across slots");
  }
}

}  // namespace r600cl::hw
