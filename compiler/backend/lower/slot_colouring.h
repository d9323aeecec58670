// Stack slot colouring: variables that are never live together share a slot.
//
//   a = 1; use(a); b = 2; use(b);    becomes    a = 1; use(a); a = 2; use(a);
#pragma once

#include <map>
#include <set>
#include <vector>

#include "support/types.h"

namespace r600cl::backend {

// A node of a control-flow graph, which does all its reads before any of its writes.
struct SlotUser {
  std::set<u32> reads;
  std::set<u32> writes;
  std::vector<u32> successors;  // indices of nodes
};

// For each variable that is written, the one whose slot it takes: often itself.
std::map<u32, u32> colour_slots(const std::vector<SlotUser>& nodes);

}  // namespace r600cl::backend
