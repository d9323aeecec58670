#pragma once

#include <CL/cl.h>

namespace r600cl::test {

// Then its buffers are in the host's memory, which a reset leaves alone.
bool is_apu(cl_device_id device);

// Resets every card as another program would: through nodes of its own, with fills that outlast a
// short hang limit.
void reset_behind_the_drivers_back();

}  // namespace r600cl::test
