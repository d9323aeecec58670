// Turns an ALU clause into micro-ops.
#pragma once

#include <vector>

#include "simulator/shader/plan/layout.h"
#include "simulator/shader/plan/liveness.h"

namespace r600cl::sim {

struct TranslatedClause {
  std::vector<MicroOp> micro_ops;
  StepCost cost;
  bool reads_clock = false;
};

// `address` is that of an AluClause in the plan's program, and `needed` what is read after it.
TranslatedClause translate_alu_clause(Plan& plan, Layout& layout, u32 address,
                                      const Channels& needed);

}  // namespace r600cl::sim
