// Says what a function means, in its abstract form, in hardware terms, or in any mixture of the
// two.
#pragma once

#include "compiler/backend/ir/function.h"
#include "tests/compiler/ir/launch.h"

namespace r600cl::test {

struct Semantics {
  // Stores are asynchronous and pass the caches by, as on the hardware. Code must allow for that
  // once order_memory has run.
  bool is_weakly_ordered = false;
  // Approximate instructions err by this times their bound, from -1 to 1.
  float error = 0;
  // A work-group's last work-item runs first, which matters only to a function with a race.
  bool is_reversed = false;
};

struct Effect {
  Words slab;
  u32 barriers = 0;  // that the work-groups passed, in all

  bool operator==(const Effect&) const = default;
};

// Runs the work-items of a work-group in turn, from barrier to barrier. Throws std::runtime_error
// where the function breaks a promise (an assumption, an alignment, max_trips, read_only), reaches
// outside its memory, never ends, or runs into one of the hazards that memory.h lists. Knows no
// textures.
Effect interpret(const backend::ir::Function& function, const Launch& launch,
                 Semantics semantics = {});

}  // namespace r600cl::test
