// Divergence analysis: which barriers some work-items of a work-group might miss.
#pragma once

#include <optional>

#include "compiler/backend/ir/function.h"

namespace r600cl::backend {

// The first node of the function's body with a barrier under a condition on which a work-group is
// not proven to agree. For ir::Level::Hardware.
std::optional<size_t> first_divergent_barrier(const ir::Function& function);

}  // namespace r600cl::backend
