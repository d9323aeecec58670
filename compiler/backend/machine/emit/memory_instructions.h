// Allocated fetches and stores as the hardware's instructions.
#pragma once

#include <optional>

#include "compiler/backend/machine/code/code.h"
#include "hardware/isa/control.h"

namespace r600cl::backend::machine {

// Empty if nothing reads its results.
std::optional<hw::Fetch> translate_fetch(const Code& code, const Instruction& fetch);
hw::RatWrite translate_store(const Code& code, const Instruction& store);

}  // namespace r600cl::backend::machine
