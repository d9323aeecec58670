// The quick ways to fetch from a buffer, for elements that need no conversion.
#pragma once

#include "simulator/shader/launch.h"

namespace r600cl::sim {

// Sets the members of the fetch from `plain_indices` on.
void choose_plain_fetch(BufferFetch& fetch, HostVectors vectors);

}  // namespace r600cl::sim
