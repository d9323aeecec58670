#include "support/guest_card.h"

#include <array>
#include <fstream>

namespace r600cl {
namespace {

// The guest's init links this to the card's configuration space.
constexpr const char* kCard = "/dev/r600cl-simulated-card";

void write_rule(std::string_view rule) {
  std::array<char, kAllowedRuleBytes> field{};
  rule.copy(field.data(), field.size());
  std::fstream(kCard).seekp(kAllowedRuleOffset).write(field.data(), field.size());
}

}  // namespace

RuleAllowedInGuest::RuleAllowedInGuest(std::string_view rule) { write_rule(rule); }
RuleAllowedInGuest::~RuleAllowedInGuest() { write_rule(""); }

}  // namespace r600cl
