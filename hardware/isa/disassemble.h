// Machine code as text.
#pragma once

#include <span>
#include <string>

#include "hardware/isa/program.h"

namespace r600cl::hw {

// Each CF instruction, indented by its nesting, with its clause below it.
std::string disassemble(const Program& program);
// The same from any words; if they are no program, the reason.
std::string disassemble(std::span<const u32> words, Isa isa);

// One line, without the clause.
std::string to_string(const CfInstruction& instruction);
std::string to_string(const Fetch& fetch);
// One line a slot.
std::string to_string(const AluGroup& group);

// For a Violation: the CF instruction at `address`, and then ALU group or fetch `item` of its
// clause.
std::string describe(const Program& program, size_t address);
std::string describe(const Program& program, size_t address, size_t item);

}  // namespace r600cl::hw
