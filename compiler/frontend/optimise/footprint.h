// Which dwords of its callers' private memory a function touches.
#pragma once

#include <map>
#include <optional>

#include <llvm/IR/Instructions.h>

#include "support/types.h"

namespace r600cl::frontend {

// For each dword from a pointer on that is touched, whether it is written.
using Footprint = std::map<u32, bool>;
// By the number of each parameter that points to private memory.
using Footprints = std::map<u32, Footprint>;

// Nothing if an offset is not constant, or if the function does more than compute, read memory and
// write private memory.
std::optional<Footprints> find_footprints(llvm::Function& function);

// Whether the call's footprints are known to lie within variables, and none overlaps what another
// writes. The caller's own parameters count as variables, so its callers must be checked in turn.
bool are_separate(const Footprints& footprints, const llvm::CallBase& call);

}  // namespace r600cl::frontend
