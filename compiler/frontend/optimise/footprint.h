// Which dwords of its callers' private memory a function touches.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include <llvm/IR/Instructions.h>

#include "support/types.h"

namespace r600cl::frontend {

// For each dword from a pointer on that is touched, whether it is written.
using Footprint = std::map<u32, bool>;
// By the number of each parameter that points to private memory.
using Footprints = std::map<u32, Footprint>;

// For each argument of a call, the first that is the same private pointer, or else itself.
using Aliases = std::vector<u32>;
Aliases find_aliases(const llvm::CallBase& call);

// What the offset of an access must be. One that is only bounded counts as touching its whole
// range.
enum class Offsets { Constant, Bounded };

// Nothing for any other offset, or if the function does more than compute, read memory and write
// private memory.
std::optional<Footprints> find_footprints(llvm::Function& function, Offsets offsets);

// Whether the call's footprints are known to lie within variables, and none overlaps what another
// writes. The caller's own parameters count as variables, so its callers must be checked in turn.
bool are_separate(const Footprints& footprints, const llvm::CallBase& call);

}  // namespace r600cl::frontend
