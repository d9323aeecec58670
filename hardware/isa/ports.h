// The limits on how an ALU group's operands are read, as a scheduler asks about them.
#pragma once

#include <optional>

#include "hardware/isa/alu.h"
#include "hardware/isa/rules.h"

namespace r600cl::hw {

// The cycle, 0 to 2, in which that operand loads. The swizzle must exist for the slot.
unsigned read_cycle(unsigned slot, unsigned bank_swizzle, unsigned operand);

// Whether the ALU group reads at most two different halves (xy or zw) of kcache constants.
bool fits_constant_ports(const AluGroup& group);

// The rule that the ALU group's encoded bank swizzles break, if any.
std::optional<Rule> check_bank_swizzles(const AluGroup& group);

// Gives the ALU group swizzles that break no rule. If none exist, returns false and changes
// nothing. Register numbers are only compared with one another, so any numbering below kGprs will
// do.
bool assign_bank_swizzles(AluGroup& group);

}  // namespace r600cl::hw
