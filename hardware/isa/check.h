// The rules that can be checked by reading a program, for the back end and the strict simulator.
#pragma once

#include <optional>

#include "hardware/family.h"
#include "hardware/isa/program.h"
#include "hardware/isa/rules.h"

namespace r600cl::hw {

// What SQ_PGM_RESOURCES gives a program.
struct ProgramResources {
  unsigned gprs = 0;        // NUM_GPRS
  unsigned stack_size = 0;  // STACK_SIZE
};

// The first violation of a rule that is not ignored. The program has been decoded or laid out.
// Takes time in proportion to the program's size.
std::optional<Violation> check_program(const Program& program, const Chip& chip,
                                       ProgramResources resources, const RuleSet& ignored = {});

// The first violation among the rules that concern one ALU group alone: slots, forms, writes and
// ports.
std::optional<Violation> check_group(const AluGroup& group, const Chip& chip,
                                     const RuleSet& ignored = {});

}  // namespace r600cl::hw
