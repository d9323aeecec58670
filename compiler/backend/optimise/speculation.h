// Speculation: running an instruction also in the lanes whose condition is false.
//
// Arithmetic has no effect and cannot fail. A load of memory that nothing writes is as harmless
// once those lanes read the start of the slab instead, which is always there.
#pragma once

#include "compiler/abi/abi.h"
#include "compiler/backend/ir/builder.h"
#include "support/types.h"

namespace r600cl::backend {

inline u32 slots_of(ir::WideAlu alu) {
  return std::popcount(hw::slots_filled(alu.op, hw::Isa::Cayman, 0));
}

inline bool can_speculate(const ir::Instruction& instruction) {
  if (const auto* alu = instruction.as<ir::Alu>()) {
    // SIN and COS need an operand in range, and the condition may be what ensures that.
    return alu->op != hw::AluOp::Sin && alu->op != hw::AluOp::Cos;
  }
  if (instruction.is<ir::WideAlu>()) return true;
  const auto* load = instruction.as<ir::Load>();
  return load != nullptr && load->access.space == ir::Space::Global && load->access.read_only &&
         load->access.offset % load->access.element_bytes == 0;
}

// The program ran it where `truth` is `holds`.
inline void speculate(const ir::Builder& b, ir::Instruction instruction, ir::Operand truth,
                      bool holds) {
  if (auto* load = instruction.as<ir::Load>()) {
    ir::Access& access = load->access;
    const ir::Operand idle =
        ir::literal(-round_down(access.offset, compiler::kUnusedSlabBytes / 2));
    ir::Operand& address = instruction.operands[0];
    address = holds ? b.select(truth, address, idle) : b.select(truth, idle, address);
    while (access.offset % access.alignment != 0) access.alignment /= 2;
  }
  b.append(instruction);
}

}  // namespace r600cl::backend
