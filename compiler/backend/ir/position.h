// A work-item's linear position, by which it finds memory of its own. x counts fastest.
#pragma once

#include <array>
#include <functional>

#include "compiler/backend/ir/builder.h"

namespace r600cl::backend::ir {

struct Ids {
  std::array<Operand, 3> local;
  std::array<Operand, 3> work_group;
};

// Puts all the inputs at the function's start, and after them whatever `build` appends.
void prepend(Function& function, const std::function<void(const Builder&, const Ids&)>& build);

Operand item_in_work_group(const Builder& b, const Ids& ids);
Operand work_group_in_dispatch(const Builder& b, const Ids& ids);
Operand item_in_dispatch(const Builder& b, Operand work_group, Operand item);

}  // namespace r600cl::backend::ir
