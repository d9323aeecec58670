#pragma once

#include "runtime/gpu/gpu.h"
#include "runtime/gpu/launch/launch.h"

namespace r600cl::runtime {

// Sets the launch's variant, objections and shape, and what follows from them in its parameters,
// which must otherwise be complete. Throws GpuError if no variant serves.
void choose_variant(Launch& launch, bool disjoint, const GpuFacts& facts);

}  // namespace r600cl::runtime
