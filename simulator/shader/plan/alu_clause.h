// Turns an ALU clause into micro-ops.
#pragma once

#include <vector>

#include "simulator/shader/plan/layout.h"
#include "simulator/shader/plan/plan.h"

namespace r600cl::sim {

struct TranslatedClause {
  std::vector<MicroOp> micro_ops;
  StepCost cost;
  bool updates_mask = false;
};

// `address` is that of an AluClause in the plan's program.
TranslatedClause translate_alu_clause(Plan& plan, Layout& layout, u32 address);

}  // namespace r600cl::sim
