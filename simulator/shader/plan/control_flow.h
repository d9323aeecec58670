// The control flow of a program, before anything is known of its clauses.
#pragma once

#include <vector>

#include "simulator/shader/plan/plan.h"

namespace r600cl::sim {

struct ControlFlow {
  static constexpr u32 kOutermost = ~0U;

  // One for each CF instruction, and then the end, so targets are addresses.
  std::vector<Step> steps;
  // For each step, the address of the push or loop start whose stack frame is on top before it.
  std::vector<u32> openers;
  u32 levels = 1;
};

// Throws a Fault unless each instruction runs in the same stack frames, however it is reached.
ControlFlow control_flow_of(const hw::Program& program);

}  // namespace r600cl::sim
