// Stores and atomics, which go through a RAT.
#pragma once

#include "simulator/shader/plan/rat_operands.h"
#include "simulator/shader/units/launch.h"

namespace r600cl::sim {

// A RAT instruction with the four rows of each of its registers.
struct Store {
  const StoreStep& step;
  const u32* index;
  const u32* data;
  LaneMask lanes;
};

// The bytes that a lane addresses. Empty if it may not, and that rule is switched off.
Memory target_of(const Launch& launch, const Store& store, u32 lane);

void write_to_rat(const Launch& launch, const Store& store);

}  // namespace r600cl::sim
