// Divergence analysis: which barriers some work-items of a work-group might miss.
#pragma once

#include "compiler/backend/ir/function.h"

namespace r600cl::backend {

// The first node with a barrier under a condition on which a work-group is not proven to agree, or
// null. The work-group is still whole at every barrier before it. For ir::Level::Hardware.
const ir::Node* first_divergent_barrier(const ir::Function& function);

}  // namespace r600cl::backend
