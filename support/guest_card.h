// Under scripts/boot the simulated card lies outside the guest, and cannot see a program's
// R600CL_SIM_ALLOW. A program that breaks a rule on purpose names it in spare bytes of the card's
// PCI configuration space instead.
#pragma once

#include <string_view>

#include "support/types.h"

namespace r600cl {

// The rule's name, padded with zeros.
inline constexpr u32 kAllowedRuleOffset = 0xC0;
inline constexpr u32 kAllowedRuleBytes = 64;

// Switches a rule off while it lives. Outside the guest it does nothing.
class RuleAllowedInGuest {
 public:
  explicit RuleAllowedInGuest(std::string_view rule);
  RuleAllowedInGuest(const RuleAllowedInGuest&) = delete;
  RuleAllowedInGuest& operator=(const RuleAllowedInGuest&) = delete;
  ~RuleAllowedInGuest();
};

}  // namespace r600cl
