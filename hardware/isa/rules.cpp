#include "hardware/isa/rules.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "support/text.h"

namespace r600cl::hw {

std::optional<Rule> find_rule(std::string_view name) {
  const auto* found = std::ranges::find(kRules, name, &RuleInfo::name);
  if (found == kRules.end()) return std::nullopt;
  return static_cast<Rule>(found - kRules.begin());
}

RuleSet RuleSet::parse(std::string_view names) {
  RuleSet set;
  for (const std::string& name : split_list(names)) {
    const auto rule = find_rule(lower_case(name));
    if (!rule) {
      std::string valid;
      for (const RuleInfo& known : kRules) valid += fmt::format(" {}", known.name);
      throw std::invalid_argument(
          fmt::format("no rule is named '{}'; the rules are:{}", name, valid));
    }
    set.insert(*rule);
  }
  return set;
}

std::string Violation::message() const {
  std::string text = fmt::format("rule '{}' is broken ({})", info(rule).name, info(rule).demand);
  if (!detail.empty()) text += ": " + detail;
  if (!where.empty()) text += "\n" + where;
  return text;
}

}  // namespace r600cl::hw
