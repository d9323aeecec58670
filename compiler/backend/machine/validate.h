// Checks of the code between passes. They run in every build, as a fault here is often legal
// machine code with a wrong result.
#pragma once

#include <optional>
#include <string>

#include "compiler/backend/machine/code.h"

namespace r600cl::backend::machine {

// Each stage keeps the rules of those before it.
enum class Stage : u8 {
  Flat,       // SSA form in nested regions, as code.h describes it
  Legal,      // every instruction can read its operands
  Gathered,   // what a fetch or store takes as one register has its channels in one
  Scheduled,  // groups, slots and channels fit together
  Allocated,  // homes are real registers
};

// The first breach of the stage's rules, if there is one. At every stage that includes a value
// whose home is overwritten before it is read.
std::optional<std::string> validate(const Code& code, Stage stage);

}  // namespace r600cl::backend::machine
