// How often a work-item can run any one statement, as a formula over constant buffer 0. The runtime
// cuts long launches by it; no result depends on it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace r600cl::compiler {

struct TripBound {
  static constexpr std::size_t kMostTerms = 256;

  enum class Op : std::uint32_t {
    Constant,   // a
    Parameter,  // dword a, unsigned
    Stride,     // the magnitude of dword a, signed
    // Of the earlier terms a and b.
    Sum,
    Product,
    Quotient,
    Least,
    Greatest,
  };

  struct Term {
    Op op = Op::Constant;
    std::uint32_t a = 0;
    std::uint32_t b = 0;

    bool operator==(const Term&) const = default;
  };

  std::vector<Term> terms;  // the last is the result

  // At least 1. Infinite if there are no terms, or if they make no sense.
  [[nodiscard]] double evaluate(std::span<const std::uint32_t> parameters) const;

  bool operator==(const TripBound&) const = default;
};

}  // namespace r600cl::compiler
