// What a kernel needs of its work-groups.
#pragma once

#include "compiler/backend/ir/function.h"
#include "support/types.h"

namespace r600cl::backend::tune {

enum class Cooperation : u8 {
  None,      // so each work-item is taken for a work-group of its own
  Barriers,  // or local memory
  Unknown,   // it may rely on which work-items run in step
};

Cooperation cooperation_of(const ir::Function& function, bool is_one_wavefront);

}  // namespace r600cl::backend::tune
