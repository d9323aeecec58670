// Fast paths for fetches from a buffer, for elements that need no conversion.
#pragma once

#include "simulator/shader/units/launch.h"

namespace r600cl::sim {

// Sets the members of the fetch from `fast_indices` on.
void choose_fast_fetch(BufferFetch& fetch, HostVectors vectors);

}  // namespace r600cl::sim
