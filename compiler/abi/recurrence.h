// Trip counts of loops that a recurrence ends, such as this one, which reflects an index at the
// borders of an image:
//
//   do x = (x < 0 ? 0 : 2 * n - 2) - x; while (x < 0 || x >= n);
//
// The loop is run for every first value of x. That is cheap because it is symbolic execution: a
// whole run of first values is followed at once, for as long as they take the same decisions.
#pragma once

#include <optional>
#include <span>

#include "compiler/abi/known.h"
#include "compiler/abi/time_bound.h"

namespace r600cl::compiler {

// `loop` is a BoundTerm::Kind::RecurrenceTrips. `values` are those of the terms before it. Gives
// nothing unless the trips are few.
std::optional<u32> recurrence_trips(const BoundTerm& loop, std::span<const BoundTerm> terms,
                                    std::span<const Known> values);

}  // namespace r600cl::compiler
