// Runs the IR for one work-item, to compare a function before and after a pass.
#pragma once

#include <vector>

#include "compiler/backend/ir/function.h"
#include "support/types.h"

namespace r600cl::test {

struct Run {
  std::vector<u32> stored;  // the data of each store in turn, and ~0 for each barrier
  u32 most_trips = 0;       // of any loop, in one go
};

// Knows only arithmetic, divisions, stores and barriers. Approximate instructions err by
// `error`, from -1 to 1, times their bound.
Run interpret(const backend::ir::Function& function, const std::vector<u32>& constants,
              float error = 0);

}  // namespace r600cl::test
