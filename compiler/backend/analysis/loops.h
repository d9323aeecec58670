// Simple questions about a loop.
#pragma once

#include <unordered_set>

#include "compiler/backend/ir/function.h"
#include "support/types.h"

namespace r600cl::backend {

// Which values may differ from one iteration of a loop to the next: those that it defines.
class Varying {
 public:
  explicit Varying(const ir::Loop& loop);

  bool contains(ir::Operand operand) const {
    return operand.is_value() && ids_.contains(operand.bits);
  }
  void erase(ir::Value value) { ids_.erase(value.id); }

 private:
  std::unordered_set<u32> ids_;
};

bool has_loop(const ir::Region& region);

std::vector<ir::Break*> breaks_of(ir::Loop& loop);

}  // namespace r600cl::backend
