// Checks of the code between passes. They run in every build, as a fault here is often legal
// machine code with a wrong result.
#pragma once

#include <optional>
#include <string>

#include "compiler/backend/machine/code/code.h"

namespace r600cl::backend::machine {

// Each stage keeps the rules of those before it.
enum class Stage : u8 {
  Flat,       // SSA form in nested regions, as code.h describes it
  Legal,      // every instruction can read its operands
  Collected,  // what a fetch or store takes as one register has its channels in one
  Scheduled,  // ALU groups, slots and channels fit together
  Allocated,  // locations are real registers
};

// The first violation of the stage's rules, if there is one. At every stage that includes a value
// whose location is overwritten before it is read.
std::optional<std::string> validate(const Code& code, Stage stage);

}  // namespace r600cl::backend::machine
