// The cycles that a dispatch is expected to take. This only ranks code.
#pragma once

#include <cmath>
#include <vector>

#include "compiler/backend/tune/layout/layout.h"
#include "hardware/family.h"

namespace r600cl::backend::tune {

// Only the data knows which way some branches go, so a cost has two ends.
struct Cycles {
  double most = 0;
  double least = 0;

  double typical() const { return std::sqrt(most * least); }
};

// `code` was generated from `function`, and is not preemptible. `parameters` is constant buffer 0.
Cycles expected_cycles(const ir::Function& function, const compiler::Variant& code,
                       const hw::Chip& chip, const Grid& grid, std::vector<u32> parameters,
                       const Layout& layout);

}  // namespace r600cl::backend::tune
