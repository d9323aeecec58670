#pragma once

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

// Sets Kernel::most_trips, from the counters that end the loops. It takes each counter to run
// towards its limit without wrapping around.
void bound_trips(Kernel& kernel);

}  // namespace r600cl::frontend
