// Records the bounds on trips that the ranges of a loop's counters prove: for every launch, and as
// a formula that each launch can work out.
#include "compiler/backend/analysis/trip_formula.h"
#include "compiler/backend/analysis/trips.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {

void bound_loops(ir::Function& function) {
  const Values values(function);
  ir::for_each_node(function.body, [&](ir::Node& node) {
    if (auto* loop = std::get_if<ir::Loop>(&node)) loop->max_trips = most_trips(*loop, values);
  });
  write_trip_formulas(function, values);
}

}  // namespace r600cl::backend
