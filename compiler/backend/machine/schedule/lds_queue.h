// A read of local memory writes no register: its result goes into a queue. The scheduler keeps at
// most one result there, and pops it in the very next ALU group.
#pragma once

#include <utility>

#include "compiler/backend/machine/code/code.h"

namespace r600cl::backend::machine {

class LdsQueue {
 public:
  // The operand that pops the queue.
  static constexpr hw::AluSource kPop{hw::sel::kLdsQueueAPop};

  explicit LdsQueue(const Code& code) : code_(code) {}

  static bool is_pushed_by(const Instruction& instruction) {
    return instruction.kind == Kind::Lds && !instruction.results.empty();
  }

  bool empty() const { return read_ == kNone; }
  bool holds(Operand operand) const {
    return !empty() && operand.is_value() && operand.value() == value();
  }

  // Of the read that is waiting.
  u32 position() const { return read_; }
  Value value() const { return code_[read_].results[0]; }
  Instruction move_to_register() const { return alu(hw::AluOp::Mov, value(), {Operand(kPop)}); }

  void push(u32 position) { read_ = position; }
  u32 pop() { return std::exchange(read_, kNone); }

 private:
  const Code& code_;
  u32 read_ = kNone;
};

}  // namespace r600cl::backend::machine
