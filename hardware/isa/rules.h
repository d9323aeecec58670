// The named rules that the compiler's validator and the strict simulator enforce.
#pragma once

#include <array>
#include <bitset>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "support/types.h"

namespace r600cl::hw {

enum class Rule : u8 {
#define R600CL_RULE(rule, name, demand) rule,
#include "hardware/isa/rules.def"
};

struct RuleInfo {
  std::string_view name, demand;
};

inline constexpr auto kRules = std::to_array<RuleInfo>({
#define R600CL_RULE(rule, name, demand) {name, demand},
#include "hardware/isa/rules.def"
});

constexpr const RuleInfo& info(Rule rule) { return kRules[static_cast<size_t>(rule)]; }
std::optional<Rule> find_rule(std::string_view name);

class RuleSet {
 public:
  // From names separated by commas. Throws std::invalid_argument, listing the valid names.
  static RuleSet parse(std::string_view names);

  RuleSet() = default;
  RuleSet(std::initializer_list<Rule> rules) {
    for (const Rule rule : rules) insert(rule);
  }

  void insert(Rule rule) { rules_.set(static_cast<size_t>(rule)); }
  bool contains(Rule rule) const { return rules_[static_cast<size_t>(rule)]; }
  bool operator==(const RuleSet&) const = default;

 private:
  std::bitset<kRules.size()> rules_;
};

struct Violation {
  Rule rule;
  std::string detail{};  // what happened, with the values involved
  std::string where{};   // the instruction or packet, as text

  // The rule's name and demand, the detail, and the instruction on the lines below.
  std::string message() const;
};

}  // namespace r600cl::hw
