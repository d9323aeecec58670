// A whole shader, and its way to and from machine code.
#pragma once

#include <array>
#include <span>
#include <variant>
#include <vector>

#include "hardware/isa/control.h"
#include "hardware/isa/rules.h"

namespace r600cl::hw {

struct Program {
  Isa isa = Isa::Evergreen;
  std::vector<CfInstruction> cf{};  // an instruction's index is its address
  // Noted by the decoder: the addresses of instructions that had a reserved bit set.
  std::vector<u32> reserved_bits_at{};

  // All four sets of the AluClause at that address.
  std::array<KcacheSet, kKcacheSets> kcache_sets(size_t address) const;
};

// Whether the program stops after this instruction.
bool ends_program(const CfInstruction& instruction, Isa isa);

// Decodes up to the first CF instruction that ends the program, with the clauses that those
// instructions start; `words` may go on beyond that. Safe on any input. A Violation says why the
// words are no program at all. In a Program every opcode and operand select is a known one, every
// jump stays inside `cf`, the last of `cf` ends it, and every ALU group's slots are assigned.
std::variant<Program, Violation> decode_program(std::span<const u32> words, Isa isa);

// Places the clauses after the CF list, setting their addresses and sizes.
void lay_out(Program& program);

// The machine code, with each clause at its address. Throws std::out_of_range for a value that
// does not fit its field, and std::invalid_argument for an ALU group that the hardware would read
// into other slots.
std::vector<u32> encode(const Program& program);

// The dwords from the program's start to the end of its last clause.
size_t size_in_words(const Program& program);

}  // namespace r600cl::hw
