// Loads from buffers and textures.
#pragma once

#include "simulator/shader/launch.h"

namespace r600cl::sim {

// Runs entry `number` of the plan's fetches, which is a vertex fetch.
void fetch_from_buffer(const Launch& launch, u32 number, u32* registers, LaneMask lanes);

void fetch_from_texture(const Launch& launch, const FetchStep& step, u32* registers,
                        LaneMask lanes);

// Gives one lane of a destination register what the selects take from a fetched value.
void write_selected(u32* destination, u32 lane, const hw::Swizzle& select,
                    const std::array<u32, 4>& value, u32 one);

}  // namespace r600cl::sim
