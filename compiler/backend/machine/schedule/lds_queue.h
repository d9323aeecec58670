// A read of local memory writes no register: its result goes into queue A, and a pair's second one
// into queue B. The scheduler keeps one instruction's results there at most, and pops them in the
// very next ALU group. Any of that group's vector slots can read them.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/backend/machine/code/code.h"

namespace r600cl::backend::machine {

class LdsQueue {
 public:
  static constexpr u32 kQueues = 2;

  explicit LdsQueue(const Code& code) : code_(code) {}

  static bool is_pushed_by(const Instruction& instruction) {
    return instruction.kind == Kind::Lds && !instruction.results.empty();
  }

  bool empty() const { return read_ == kNone; }

  // The operand that takes this one's value from a queue, if it waits in one.
  std::optional<hw::AluSource> source_of(Operand operand) const {
    if (empty() || !operand.is_value()) return std::nullopt;
    const auto* found = std::ranges::find(values(), operand.value());
    if (found == values().end()) return std::nullopt;
    return pop_of(found - values().begin());
  }

  // Of the read that is waiting.
  u32 position() const { return read_; }
  const ir::Results& values() const { return code_[read_].results; }
  Instruction move_to_register(u32 queue) const {
    return alu(hw::AluOp::Mov, values()[queue], {Operand(pop_of(queue))});
  }

  void push(u32 position) { read_ = position; }
  u32 pop() { return std::exchange(read_, kNone); }

 private:
  static constexpr hw::AluSource pop_of(size_t queue) {
    return {queue == 0 ? hw::sel::kLdsQueueAPop : hw::sel::kLdsQueueBPop};
  }

  const Code& code_;
  u32 read_ = kNone;
};

// Among the members of an AluGroupBuilder, whose ids are otherwise positions: the MOVs that pop the
// queues.
inline constexpr u32 kFirstPopId = kNone - LdsQueue::kQueues;
constexpr bool is_pop(u32 id) { return id >= kFirstPopId; }

}  // namespace r600cl::backend::machine
