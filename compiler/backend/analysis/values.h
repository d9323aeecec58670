// Value tracking: how each value of a function is computed, how often it is used, and its range and
// known bits.
#pragma once

#include <map>
#include <vector>

#include "compiler/abi/known.h"
#include "compiler/backend/ir/function.h"

namespace r600cl::backend {

using compiler::Known;
using compiler::low_bits;
using compiler::Range;

// An ALU opcode and its sources. NOP stands for anything else.
struct Expression {
  hw::AluOp op = hw::AluOp::Nop;
  ir::Operand a{};
  ir::Operand b{};
  ir::Operand c{};

  // Whether it is that opcode with a literal for its second source.
  bool by_literal(hw::AluOp wanted) const { return op == wanted && b.is_literal(); }
  friend bool operator==(const Expression&, const Expression&) = default;
};

Expression expression_of(const ir::Instruction& instruction);
inline Expression expression_of(const ir::Condition& condition) {
  return {condition.compare, condition.operands[0], condition.operands[1]};
}
ir::Instruction instruction_for(const Expression& expression, ir::Value result);

bool is_comparison(hw::AluOp op);
// The comparison that holds just where this one does not, if there is one.
std::optional<Expression> inverse_of(const Expression& e);

// base + offset, modulo 2^32.
struct Split {
  ir::Operand base;
  u32 offset = 0;
  friend auto operator<=>(const Split&, const Split&) = default;
};

// Facts hold wherever the value is visible, and stay true while passes keep its meaning.
class Values {
 public:
  explicit Values(const ir::Function& function);

  // NOP if the operand has modifiers.
  Expression definition(ir::Operand operand) const;
  Known known(ir::Operand operand) const;
  Known known(const Expression& expression) const;
  // Takes off the literal that was added last, if any.
  Split split(ir::Operand operand) const;
  // Whether no bit is set in both, so that their sum, OR and XOR agree.
  bool share_no_bits(ir::Operand a, ir::Operand b) const {
    return (known(a).zeros() | known(b).zeros()) == ~u32{0};
  }
  // When the analysis was made.
  u32 uses(ir::Operand operand) const { return entry(operand).uses; }
  // Whether it is plain that all the work-items of a work-group agree on it.
  bool is_uniform(ir::Operand operand) const {
    return !operand.is_value() || entry(operand).is_uniform;
  }

  // What the phi adds to itself in each iteration, if that is all that it does. May vary.
  std::optional<ir::Operand> step_of(const ir::Loop::Phi& phi) const;

  // For what a pass adds or changes.
  void note(const ir::Instruction& instruction);
  void note(const ir::If::Phi& phi);
  // The same value, computed in another way.
  void redefine(const ir::Instruction& instruction) {
    entry_for(instruction.results[0]).definition = expression_of(instruction);
  }
  void assume(ir::Value value, Known facts) { entry_for(value).known = facts; }
  void copy(ir::Value to, ir::Value from) { assume(to, known(from)); }

 private:
  struct Entry {
    Expression definition;
    Known known;
    u32 uses = 0;
    bool is_uniform = false;
    std::optional<u8> work_group_dimension;  // of a group id
  };

  const Entry& entry(ir::Operand operand) const;
  Entry& entry_for(ir::Value value);
  Known known_result(const ir::Instruction& instruction) const;
  void analyse(const ir::Region& region);
  void analyse(const ir::Loop& loop);

  std::map<u32, ir::Assumption> assumptions_;
  std::vector<Entry> entries_;
};

}  // namespace r600cl::backend
