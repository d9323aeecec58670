#include "compiler/binary/trip_bound.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace r600cl::compiler {

double TripBound::evaluate(std::span<const std::uint32_t> parameters) const {
  constexpr double kUnbounded = std::numeric_limits<double>::infinity();
  if (terms.empty() || terms.size() > kMostTerms) return kUnbounded;

  std::array<double, kMostTerms> values;
  for (size_t i = 0; i < terms.size(); ++i) {
    const auto [op, a, b] = terms[i];
    if (op >= Op::Sum ? std::max(a, b) >= i : op != Op::Constant && a >= parameters.size()) {
      return kUnbounded;
    }
    switch (op) {
      case Op::Constant: values[i] = a; break;
      case Op::Parameter: values[i] = parameters[a]; break;
      case Op::Stride: values[i] = std::fabs(static_cast<std::int32_t>(parameters[a])); break;
      case Op::Sum: values[i] = values[a] + values[b]; break;
      case Op::Product: values[i] = values[a] * values[b]; break;
      case Op::Quotient: values[i] = values[b] != 0 ? values[a] / values[b] : kUnbounded; break;
      case Op::Least: values[i] = std::min(values[a], values[b]); break;
      case Op::Greatest: values[i] = std::max(values[a], values[b]); break;
      default: return kUnbounded;
    }
    if (std::isnan(values[i])) return kUnbounded;
  }
  return std::max(values[terms.size() - 1], 1.0);
}

}  // namespace r600cl::compiler
