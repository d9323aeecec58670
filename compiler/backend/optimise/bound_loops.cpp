// Trip count analysis: records the bounds that the ranges of a loop's induction variables prove, as
// a number that holds in every launch and as a formula that each launch can evaluate.
//
//   for (i = 0; i < (n & 15); ++i)   =>   the same loop, with a max_trips
//
// These are proofs, not estimates: dead loops are removed by them, and the runtime relies on them
// to keep the GPU from hanging. No instruction changes.
#include "compiler/backend/analysis/induction.h"
#include "compiler/backend/analysis/trip_formula.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {

void bound_loops(ir::Function& function) {
  const Values values(function);
  ir::for_each_node(function.body, [&](ir::Node& node) {
    if (auto* loop = std::get_if<ir::Loop>(&node))
      loop->max_trips = prove_max_trips(*loop, values).value_or(0);
  });
  write_trip_formulas(function, values);
}

}  // namespace r600cl::backend
