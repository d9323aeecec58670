// The work-items that a layout gives a lane, as operands of the coarsened function.
#pragma once

#include <vector>

#include "compiler/backend/tune/coarsen/index_algebra.h"
#include "compiler/backend/tune/layout/layout.h"

namespace r600cl::backend::tune {

struct WorkItem {
  std::array<ir::Operand, 3> group;
  std::array<ir::Operand, 3> local;
};

struct Lane {
  ir::Operand is_used = ir::kTrue;
  ir::Operand local_memory = ir::kFalse;  // where that of its work-group starts
  std::vector<WorkItem> items;
};

// Builds the code that finds a lane's work-items from the hardware's ids.
Lane place_lane(const BoundKernel& kernel, const Layout& layout, IndexAlgebra& indices);

}  // namespace r600cl::backend::tune
