// What the simulator needs from the processor that it runs on.
#pragma once

#include "simulator/shader/state/options.h"
#include "support/types.h"

namespace r600cl::sim {

HostVectors widest_host_vectors();

// The cores on which this process may run.
u32 usable_cores();

// While it lives, this thread rounds to nearest, flushes denormals and traps nothing, like the GPU.
class GpuFloatMode {
 public:
  GpuFloatMode();
  GpuFloatMode(const GpuFloatMode&) = delete;
  GpuFloatMode& operator=(const GpuFloatMode&) = delete;
  ~GpuFloatMode();

 private:
  u32 saved_;
};

}  // namespace r600cl::sim
