// What the files behind check.h share.
#pragma once

#include <optional>
#include <string>

#include "hardware/isa/check.h"

namespace r600cl::hw {

// Keeps the first violation of a rule that is not ignored.
class Findings {
 public:
  explicit Findings(const RuleSet& ignored) : ignored_(ignored) {}

  void require(bool holds, Rule rule, std::string_view detail = {}) {
    if (!holds && !first_ && !ignored_.contains(rule))
      first_ = Violation{rule, std::string(detail)};
  }

  // Whether there is a violation. If it has no place yet, it gets the one that `where` gives.
  bool found(auto&& where) {
    if (first_ && first_->where.empty()) first_->where = where();
    return first_.has_value();
  }

  const std::optional<Violation>& first() const { return first_; }

 private:
  RuleSet ignored_;
  std::optional<Violation> first_;
};

void check_group(const AluGroup& group, const Chip& chip, Findings& findings);
// The rules that link the ALU groups of the ALU clause at `address`, and those of each ALU group.
void check_alu_clause(const Program& program, size_t address, const Chip& chip, unsigned gprs,
                      Findings& findings);
// Frames, jumps and the stack's size.
void check_flow(const Program& program, const Chip& chip, unsigned stack_size, Findings& findings);

}  // namespace r600cl::hw
