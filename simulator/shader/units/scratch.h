// Scratch memory. How the ring is laid out is not known, so each frame keeps its lanes' share.
#pragma once

#include "simulator/shader/units/frame.h"

namespace r600cl::sim {

// Dwords that are used for the first time hold `garbage`.
void write_scratch(const Launch& launch, const ScratchStep& step, Frame& frame, LaneMask lanes,
                   u32 garbage = 0);
void read_scratch(const Launch& launch, const FetchStep& step, Frame& frame, LaneMask lanes,
                  u32 garbage = 0);

// The 16-byte element that a lane addresses.
u32 scratch_element(const ScratchStep& step, Frame& frame, u32 lane);
u32 scratch_element(const FetchStep& step, Frame& frame, u32 lane);

}  // namespace r600cl::sim
