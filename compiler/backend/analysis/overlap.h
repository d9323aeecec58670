// Whether two abstract accesses can touch the same bytes.
#pragma once

#include "compiler/backend/ir/instruction.h"
#include "support/types.h"

namespace r600cl::backend {

// The bytes that a Load, Store or Atomic touches.
struct Footprint {
  explicit Footprint(const ir::Instruction& instruction)
      : access(*ir::access_of(instruction)), base(instruction.operands[0]) {
    size_t elements = 1;
    if (instruction.is<ir::Load>()) elements = instruction.results.size();
    if (instruction.is<ir::Store>()) elements = instruction.operands.size() - 1;
    bytes = static_cast<i64>(elements * access.element_bytes);
  }

  // From the base.
  i64 start() const { return static_cast<i32>(access.offset); }
  i64 end() const { return start() + bytes; }

  ir::Access access;
  ir::Operand base;
  i64 bytes = 0;
};

// Whatever their addresses, and in any two work-items.
inline bool may_share_object(const ir::Access& a, const ir::Access& b) {
  return a.space == b.space && !a.read_only && !b.read_only &&
         (a.object == b.object || a.object == ir::kAnyObject || b.object == ir::kAnyObject);
}

// In one work-item, while both bases keep their values.
inline bool may_overlap(const Footprint& a, const Footprint& b) {
  return may_share_object(a.access, b.access) &&
         (a.base != b.base || (a.start() < b.end() && b.start() < a.end()));
}

inline bool coincide(const Footprint& a, const Footprint& b) {
  return may_share_object(a.access, b.access) && a.base == b.base && a.start() == b.start() &&
         a.bytes == b.bytes && a.access.element_bytes == b.access.element_bytes;
}

}  // namespace r600cl::backend
