// What the runtime needs in order to foresee how long a launch will take.
#pragma once

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

// Sets Kernel::most_trips and Argument::steers. The function must be in its final form.
void describe_loop_cost(Kernel& kernel);

}  // namespace r600cl::frontend
