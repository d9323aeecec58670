// The memory traffic of a dispatch, from the accesses of a few of its work-groups.
#pragma once

#include "compiler/backend/tune/cost/sample.h"
#include "hardware/timing.h"

namespace r600cl::backend::tune {

// `sample` is of `group`. before[axis] is of the work-group before that, or empty. `resident`
// work-groups run at once.
hw::MemoryTraffic expected_traffic(const hw::Chip& chip, const Grid& grid, const Sizes& group,
                                   const Sample& sample, const std::array<Sample, 3>& before,
                                   u64 resident);

// For work-groups that follow no pattern. The samples are spread evenly over the dispatch.
hw::MemoryTraffic expected_traffic(const hw::Chip& chip, const Grid& grid,
                                   std::span<const Sample> samples);

}  // namespace r600cl::backend::tune
