// The translations of one kernel that launches choose among.
#pragma once

#include <vector>

#include "compiler/abi/program.h"
#include "compiler/backend/ir/function.h"
#include "compiler/backend/options.h"

namespace r600cl::backend {

// Adds what the runtime must know of a finished function to the code that was made from it.
void describe(const ir::Function& function, const hw::Chip& chip, compiler::Variant& variant);

// Best first. The last serves every launch. Throws Unsupported or InternalError.
std::vector<compiler::Variant> make_variants(ir::Function function, const Options& options);

// What Controls::skipped and Controls::listed may hold.
std::vector<std::string_view> skippable_names();
std::vector<std::string_view> listable_names();

}  // namespace r600cl::backend
