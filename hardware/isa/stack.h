// How much of the control-flow stack a program uses, and where pushing onto it is unreliable.
#pragma once

#include <vector>

#include "hardware/family.h"
#include "hardware/isa/program.h"

namespace r600cl::hw {

inline constexpr unsigned kMaxStackSize = 255;  // the most that STACK_SIZE can say
// STACK_SIZE counts in fours of elements on every chip, although a row of the stack, which is what
// a loop takes, has eight on the narrow ones.
inline constexpr unsigned kStackElementsPerUnit = 4;

// The frames that are open at some point of a program.
struct Nesting {
  unsigned loops = 0;
  unsigned pushes = 0;
};

// For each CF instruction, the frames that are open before it. Pops of nothing are passed over.
std::vector<Nesting> nesting_of(const Program& program);

// The pushes that an instruction makes, and those that it pops, when it does not jump.
unsigned pushes_of(const CfInstruction& instruction);
unsigned pops_of(const CfInstruction& instruction);

// The least STACK_SIZE that is known to hold these frames, from code that ran on cards.
unsigned least_stack_size(const Chip& chip, Nesting nesting);
// The least by AMD's manuals, which keep more spare once anything is pushed.
unsigned documented_stack_size(const Chip& chip, Nesting nesting);
// A STACK_SIZE that holds them by the manuals' and every compiler's count. A back end declares it.
unsigned safe_stack_size(const Chip& chip, Nesting nesting);
// The same for the deepest point of a program.
unsigned safe_stack_size(const Chip& chip, const Program& program);

// `nesting` includes the instruction's own push. Where ALU_PUSH_BEFORE is not safe, PUSH and then
// ALU do the same. The first says where it is known to fail; the second leaves a margin.
bool push_before_fails(const Chip& chip, Nesting nesting);
bool push_before_is_safe(const Chip& chip, Nesting nesting);

}  // namespace r600cl::hw
