// Small operations on whole rows.
#pragma once

#include "simulator/shader/core.h"
#include "simulator/shader/lanes.h"

namespace r600cl::sim {

void fill_row(HostVectors vectors, u32* row, u32 value);
void copy_lanes(HostVectors vectors, u32* to, const u32* from, LaneMask lanes);
LaneMask differing_lanes(HostVectors vectors, const u32* a, const u32* b);

struct Extent {
  u32 least = ~0U;
  u32 greatest = 0;
  u32 bits = 0;  // those set in any lane
};
Extent extent_of(HostVectors vectors, const u32* row, LaneMask lanes);

}  // namespace r600cl::sim
