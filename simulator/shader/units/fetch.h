// Loads from buffers and textures.
#pragma once

#include "simulator/shader/units/launch.h"

namespace r600cl::sim {

// These run entry `number` of the plan's fetches, which is a vertex fetch. The first goes lane by
// lane.
void fetch_lanes(const Launch& launch, u32 number, u32* registers, LaneMask lanes);
inline void fetch_from_buffer(const Launch& launch, u32 number, u32* registers, LaneMask lanes) {
  const BufferFetch& fetch = launch.fetches[number];
  if (fetch.run_fast != nullptr) lanes = fetch.run_fast(fetch, registers, lanes);
  if (lanes != 0) fetch_lanes(launch, number, registers, lanes);
}

void fetch_from_texture(const Launch& launch, const FetchStep& step, u32* registers,
                        LaneMask lanes);

// Gives one lane of a destination register what the selects take from a fetched value.
void write_selected(u32* destination, u32 lane, const hw::Swizzle& select,
                    const std::array<u32, 4>& value, u32 one);

}  // namespace r600cl::sim
