// Trip counts that only the launch can tell, as terms of a compiler::TimeBound.
//
//   loop (%i = %global_id) { ...; %j = ADD_INT %i, c[12]; break SETGE_INT %j, c[25] } (%j)
//
// has no useful bound in general. With c[12] and c[25] put in, it has one.
#pragma once

#include "compiler/backend/analysis/values.h"

namespace r600cl::backend {

// Sets Function::bound_terms, and Loop::counted where an exit test can be followed.
void write_trip_formulas(ir::Function& function, const Values& values);

}  // namespace r600cl::backend
