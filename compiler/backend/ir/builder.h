// Appending instructions to a region, and rewriting a function one instruction at a time.
#pragma once

#include <functional>

#include "compiler/backend/ir/function.h"

namespace r600cl::backend::ir {

inline constexpr Condition kAlways{hw::AluOp::SetEInt, {kFalse, kFalse}};

constexpr Condition where_set(Operand truth) { return {hw::AluOp::SetNeInt, {truth, kFalse}}; }
constexpr Condition where_clear(Operand truth) { return {hw::AluOp::SetEInt, {truth, kFalse}}; }

// What takes the place of `old`: `replacement`, which has no modifiers, under those of `old`.
constexpr Operand in_place_of(Operand old, Operand replacement) {
  replacement.abs = old.abs;
  replacement.neg = old.neg;
  return replacement;
}

// Moves a node to the end of a region. Blocks that meet become one.
void append(Region& region, Node&& node);
void append(Region& region, Region&& nodes);

// Cuts the region's own blocks before each instruction that `starts` one, and after each that
// `ends` one.
void split_blocks(Region& region, const std::function<bool(const Instruction&)>& starts,
                  const std::function<bool(const Instruction&)>& ends);

class Builder {
 public:
  Builder(Function& function, Region& region) : function_(&function), region_(&region) {}

  Function& function() const { return *function_; }
  Region& region() const { return *region_; }

  void append(const Instruction& instruction) const;
  // Appends an instruction with new results.
  Results emit(const Operation& operation, const Operands& operands, size_t results = 0) const;
  // Defines a value that already has uses.
  void define(Value value, Operand as) const;

  // Folds literals and the plainest identities, so that callers need not tell those cases apart.
  Operand alu(hw::AluOp op, Operand a, Operand b = {}, Operand c = {}) const;

  Operand add(Operand a, Operand b) const { return alu(hw::AluOp::AddInt, a, b); }
  Operand subtract(Operand a, Operand b) const { return alu(hw::AluOp::SubInt, a, b); }
  Operand multiply(Operand a, Operand b) const { return alu(hw::AluOp::MulLoInt, a, b); }
  Operand bit_and(Operand a, Operand b) const { return alu(hw::AluOp::AndInt, a, b); }
  Operand bit_or(Operand a, Operand b) const { return alu(hw::AluOp::OrInt, a, b); }
  Operand bit_xor(Operand a, Operand b) const { return alu(hw::AluOp::XorInt, a, b); }
  Operand bit_not(Operand a) const { return alu(hw::AluOp::NotInt, a); }
  Operand shift_left(Operand a, uint32_t n) const { return alu(hw::AluOp::LshlInt, a, literal(n)); }
  Operand shift_right(Operand a, uint32_t n) const {
    return alu(hw::AluOp::LshrInt, a, literal(n));
  }
  Operand select(Operand test, Operand if_set, Operand if_clear) const {
    return alu(hw::AluOp::CndEInt, test, if_clear, if_set);
  }
  // choices[position / stride], by a tree of selects with a level for each bit of that index.
  // `stride` is a power of two. An index beyond the choices gives any of them.
  Operand select_among(std::vector<Operand> choices, Operand position, uint32_t stride) const;
  // The truth value of a condition.
  Operand test(const Condition& condition) const {
    return alu(condition.compare, condition.operands[0], condition.operands[1]);
  }
  // Bits [offset, offset + width) of a dword, extended to 32 bits.
  Operand extract(Operand dword, uint32_t offset, uint32_t width, bool sign_extend = false) const;
  // The low `width` bits of `field`, put at `offset` of a dword that is zero from there up.
  Operand pack(Operand dword, Operand field, uint32_t offset, uint32_t width) const;

 private:
  Function* function_;
  Region* region_;
};

// Builds `if (condition) { ... }`, whose arms are filled and joined before it is closed.
class IfBuilder {
 public:
  IfBuilder(const Builder& outside, const Condition& condition)
      : outside_(outside), node_{.condition = condition} {}

  Builder then() { return {outside_.function(), node_.then_region}; }
  Builder otherwise() { return {outside_.function(), node_.else_region}; }

  // Adds a phi, and gives its result.
  Operand join(Operand then_value, Operand else_value = {}) {
    node_.phis.push_back({outside_.function().new_value(), then_value, else_value});
    return node_.phis.back().result;
  }

  // Appends the if.
  void close() { outside_.region().emplace_back(std::move(node_)); }

 private:
  Builder outside_;
  If node_;
};

// The value of an Input, which is added to the function if need be.
Value input_of(Function& function, Input input);

// Replaces each instruction by what `expand` builds, or keeps it if `expand` returns false.
void rewrite(Function& function, const std::function<bool(const Builder&, Instruction&)>& expand);

// Removes the private arrays that are flagged, which nothing may access, and numbers the rest anew.
void remove_private_arrays(Function& function, const std::vector<bool>& removed);

// The result of an ALU opcode on literals, with their modifiers.
Operand fold(hw::AluOp op, Operand a, Operand b, Operand c);

}  // namespace r600cl::backend::ir
