// Index-set splitting: finds the parts of a launch's range in which the kernel is simpler.
#pragma once

#include "compiler/backend/tune/layout/bound_kernel.h"

namespace r600cl::backend::tune {

// The work-groups that are left without the margins in which the kernel does nothing, as where a
// range was rounded up and a bounds check follows.
Box active_region(const BoundKernel& kernel);

// The work-groups that are left without the margins in which bounds checks and clamps take effect.
// This is a choice, on which no result depends.
Box interior_region(const BoundKernel& kernel);

}  // namespace r600cl::backend::tune
