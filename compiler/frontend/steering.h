#pragma once

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

// Sets Argument::steers, which tells the runtime when a measured time still holds.
void find_steering_arguments(Kernel& kernel);

}  // namespace r600cl::frontend
