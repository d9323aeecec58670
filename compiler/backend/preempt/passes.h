// The passes that keep a kernel from holding the GPU. They run on ir::Level::Hardware, last.
#pragma once

#include "compiler/backend/ir/function.h"
#include "hardware/family.h"

namespace r600cl::backend {

void find_short_loops(ir::Function& function);

// `control` is the dword at which the compiler::DispatchControl lies in constant buffer 0.

// For code that cannot be preempted.
void drain_barriers(ir::Function& function, u32 control);

// For code that can, in this order.
void place_votes(ir::Function& function);
void make_resumable(ir::Function& function, const hw::Chip& chip, u32 control);

// The pushes that these add around any point. A node with a barrier may get one more of its own.
inline constexpr u32 kPreemptionPushes = 4;

}  // namespace r600cl::backend
