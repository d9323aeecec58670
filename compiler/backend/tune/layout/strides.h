// How a kernel's addresses in global memory move with the work-group's id. It only guides choices.
#pragma once

#include <optional>

#include "compiler/backend/tune/layout/bound_kernel.h"

namespace r600cl::backend::tune {

// address = strides . group_id + offset + whatever else.
struct Strides {
  Sizes strides{};  // modulo 2^32
  u32 offset = 0;
  u32 element_bytes = 4;
};

// The access that gains most by being aligned: the narrowest store that moves along the first
// axis, or else such a load.
std::optional<Strides> leading_access(const ir::Function& function);

// Whether neighbours along the second axis touch fewer lines of memory than those along the first.
bool prefers_second_axis(const ir::Function& function);

}  // namespace r600cl::backend::tune
