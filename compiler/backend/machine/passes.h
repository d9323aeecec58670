// The passes, in the order in which generate() runs them. Each file says why its pass is right.
#pragma once

#include "compiler/backend/ir/function.h"
#include "compiler/backend/machine/code/code.h"
#include "hardware/isa/program.h"

namespace r600cl::backend::machine {

Code flatten(const ir::Function& function, hw::Family family);
void pair_local_reads(Code& code);
void reassociate(Code& code);
void fuse_conditions(Code& code);
void legalise(Code& code);
void sink(Code& code);

// A budget is a number of values that may be live at once. Passes that return a bool say whether
// the budget held them back.
bool cluster(Code& code, u32 budget);

// A waiting store holds channel x of two registers, which counts for more than two values.
inline constexpr i32 kStorePressure = 6;

inline constexpr u32 kLeastSpillBudget = 10;
// Throws Unsupported if private memory cannot hold the spills.
void spill(Code& code, u32 budget);

void collect_vectors(Code& code, u32 budget);
void coalesce(Code& code);
void invert_loop_tests(Code& code);

struct Strategy {
  u32 budget = 0;
  // An instruction goes before earlier ones if it can wait no more than this many ALU groups.
  u32 urgency = 2;
  // No instruction overtakes others to put a value in a given channel that holds this many.
  u32 channel_budget = kNone;
};
bool schedule(Code& code, Strategy strategy);

// False if that many registers are not enough.
[[nodiscard]] bool allocate(Code& code, u32 max_gprs);

struct EmittedLines;
hw::Program emit(const Code& code, EmittedLines* lines = nullptr);

}  // namespace r600cl::backend::machine
