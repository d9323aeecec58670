#include "hardware/isa/approximation.h"

#include <cmath>
#include <numbers>

#include "hardware/isa/evaluate.h"

namespace r600cl::hw {
namespace {

constexpr double kRelativeError = 0x1p-21;
constexpr double kTrigError = 0.0008;

struct Bound {
  double exact;
  double error;
};

Bound relative(double exact) { return {exact, std::abs(exact) * kRelativeError}; }

Bound bound(AluOp op, double x) {
  using enum AluOp;
  switch (op) {
    case ExpIeee: return relative(std::exp2(x));
    case RecipIeee:
    case RecipClamped: return relative(1 / x);
    case RecipSqrtIeee:
    case RecipSqrtClamped: return relative(1 / std::sqrt(x));
    case SqrtIeee: return {std::sqrt(x), std::ldexp(0x1p-23, std::ilogb(std::sqrt(x)))};
    case Sin: return {std::sin(2 * std::numbers::pi * x), kTrigError};
    case Cos: return {std::cos(2 * std::numbers::pi * x), kTrigError};
    default:
      return x >= 0.5 && x <= 2 ? Bound{std::log2(x), kRelativeError} : relative(std::log2(x));
  }
}

}  // namespace

u32 approximate(AluOp op, u32 a, float position) {
  const u32 plain = evaluate(op, a);
  if (op == AluOp::RecipUint) {
    return a < 2 ? plain : static_cast<u32>(0x1p32 / a * (1 + (position * kRelativeError)));
  }
  const float x = as_float(flush_denormal(a));
  if (!std::isnormal(x) || !std::isnormal(as_float(plain))) return plain;

  const auto [exact, error] = bound(op, x);
  auto result = static_cast<float>(exact + (position * error));
  if (std::abs(result - exact) > error) result = std::nextafter(result, static_cast<float>(exact));
  return flush_denormal(bits_of(result));
}

}  // namespace r600cl::hw
