// The fields of the compiler::DispatchControl, as operands.
#pragma once

#include <cstddef>

#include "compiler/abi/preemption.h"
#include "compiler/backend/ir/operand.h"

namespace r600cl::backend {

struct Control {
  explicit Control(u32 dword) : first(dword) {}
  ir::Operand at(size_t offset) const { return ir::constant(first + offset / sizeof(u32)); }

  using Layout = compiler::DispatchControl;
  u32 first;
  ir::Operand resumes = at(offsetof(Layout, resumes));
  ir::Operand quantum = at(offsetof(Layout, quantum));
  ir::Operand number = at(offsetof(Layout, number));
  ir::Operand local_bytes = at(offsetof(Layout, local_bytes));
  std::array<ir::Operand, 2> mark_mask{at(offsetof(Layout, mark_mask)),
                                       at(offsetof(Layout, mark_mask) + sizeof(u32))};
  ir::Operand resume_points = at(offsetof(Layout, resume_points));
  ir::Operand saved_values = at(offsetof(Layout, saved_values));
  ir::Operand saved_local = at(offsetof(Layout, saved_local));
};

}  // namespace r600cl::backend
