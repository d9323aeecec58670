// Fast paths for stores to a buffer.
#pragma once

#include "simulator/shader/units/store.h"

namespace r600cl::sim {

// Where the lanes of a store or an atomic write.
struct Spans {
  Row starts{};   // in bytes of the RAT
  u32 bytes = 0;  // zero unless all lanes write equally many, all in a row and within range
};
Spans spans_of(const Launch& launch, const Store& store);

// Returns false, having done nothing, if the store has to go lane by lane.
bool try_fast_store(const Launch& launch, const Store& store);

}  // namespace r600cl::sim
