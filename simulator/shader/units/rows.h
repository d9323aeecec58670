// Small operations on whole rows.
#pragma once

#include "simulator/shader/plan/plan.h"
#include "simulator/shader/state/options.h"

namespace r600cl::sim {

using LocalIds = std::array<Row, 3>;

// Fills those channels of R0 and R1 that the plan reads.
void write_ids(HostVectors vectors, const Plan& plan, u32* registers, const LocalIds& local_ids,
               const std::array<u32, 3>& work_group_id);

void copy_lanes(HostVectors vectors, u32* to, const u32* from, LaneMask lanes);
LaneMask differing_lanes(HostVectors vectors, const u32* a, const u32* b);

struct Extent {
  u32 least = ~0U;
  u32 greatest = 0;
  u32 bits = 0;  // those set in any lane
};
Extent extent_of(HostVectors vectors, const u32* row, LaneMask lanes);

}  // namespace r600cl::sim
