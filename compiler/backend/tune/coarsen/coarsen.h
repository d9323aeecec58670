#pragma once

#include "compiler/backend/tune/layout/layout.h"

namespace r600cl::backend::tune {

// The function that a lane of the layout's part runs. Throws Unsupported if the work-items of a
// lane cannot be shown to reach a barrier together, or if the code would grow too large.
ir::Function coarsen(const BoundKernel& kernel, const Layout& layout);

}  // namespace r600cl::backend::tune
