// How preemptible code tells that its quantum is over.
#pragma once

#include "compiler/backend/ir/builder.h"

namespace r600cl::backend {

class Deadline {
 public:
  // Reads the clock. If the work-group votes, it does so on both sides of a barrier.
  Deadline(const ir::Builder& b, ir::Operand quantum, bool has_votes) : quantum_(quantum) {
    early_start_ = start_ = time_since(b, ir::kFalse);
    if (!has_votes) return;
    b.emit(ir::Barrier{}, {});
    start_ = time_since(b, ir::kFalse);
  }

  ir::Condition has_passed(const ir::Builder& b) const { return is_late(b, start_); }

  // For any wavefront of the work-group. Each one's early start precedes every other's start. So
  // one that is not late by its early start knows, without reading memory, that nobody has
  // announced a suspension.
  ir::Condition may_have_passed(const ir::Builder& b) const { return is_late(b, early_start_); }

 private:
  static ir::Operand time_since(const ir::Builder& b, ir::Operand then) {
    return b.emit(ir::Clock{}, {then}, 1)[0];
  }
  ir::Condition is_late(const ir::Builder& b, ir::Operand since) const {
    return {hw::AluOp::SetGtUint, {time_since(b, since), quantum_}};
  }

  ir::Operand quantum_;
  ir::Operand early_start_;
  ir::Operand start_;
};

}  // namespace r600cl::backend
