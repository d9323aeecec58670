// Alias analysis by linear expressions: whether accesses with different bases can overlap, from how
// far apart the bases are.
#pragma once

#include <map>
#include <optional>

#include "compiler/backend/analysis/overlap.h"
#include "compiler/backend/analysis/values.h"

namespace r600cl::backend {

// A sum, modulo 2^32, of multiples of terms. A term is the product of two operands, of which
// either may be the literal 1.
class Sum {
 public:
  using Term = std::pair<ir::Operand, ir::Operand>;

  Sum() = default;
  explicit Sum(ir::Operand operand);

  const std::map<Term, u32>& terms() const { return terms_; }
  Sum& add(const Sum& other, u32 factor = 1);
  // Nothing if a term would have three factors.
  std::optional<Sum> times(const Sum& other) const;

 private:
  void add_term(const Term& term, u32 multiple);

  std::map<Term, u32> terms_;
};

class Addresses {
 public:
  explicit Addresses(const Values& values) : values_(values) {}

  const Sum& sum_of(ir::Operand operand, u32 depth = 0);
  Range range_of(const Sum& sum) const;
  // From the first one's base to the second's.
  Sum distance(const Footprint& from, const Footprint& to);

  // In one work-item, while all that the bases are computed from keeps its value.
  bool may_overlap(const Footprint& a, const Footprint& b);

 private:
  const Values& values_;
  std::map<ir::Operand, Sum> sums_;
};

// Whether `b` misses `a` when its base lies that far beyond.
inline bool misses(const Footprint& a, const Footprint& b, Range distance) {
  return distance.low + b.start() >= a.end() || distance.high + b.end() <= a.start();
}

}  // namespace r600cl::backend
