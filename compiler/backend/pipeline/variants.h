// The translations of one kernel that launches choose among.
#pragma once

#include <vector>

#include "compiler/backend/ir/function.h"
#include "compiler/backend/options.h"
#include "compiler/binary/program.h"

namespace r600cl::backend {

// Best first. The last serves every launch. Throws Unsupported or InternalError.
std::vector<compiler::Variant> make_variants(ir::Function function, const Options& options);

}  // namespace r600cl::backend
