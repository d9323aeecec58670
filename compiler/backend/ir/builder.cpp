#include "compiler/backend/ir/builder.h"

#include <utility>

#include "compiler/backend/ir/walk.h"
#include "hardware/isa/evaluate.h"

namespace r600cl::backend::ir {
namespace {

using enum hw::AluOp;

std::vector<Instruction>& last_block(Region& region) {
  if (region.empty() || !std::holds_alternative<Block>(region.back())) region.emplace_back(Block{});
  return std::get<Block>(region.back()).instructions;
}

std::optional<Operand> identity(hw::AluOp op, Operand a, Operand b, Operand c) {
  switch (op) {
    case AddInt:
    case OrInt:
    case XorInt:
      if (a == kFalse) return b;
      [[fallthrough]];
    case SubInt:
    case LshlInt:
    case LshrInt:
    case AshrInt:
      if (b == kFalse) return a;
      break;
    case AndInt:
      if (a == kFalse || b == kTrue) return a;
      if (b == kFalse || a == kTrue) return b;
      break;
    case MulLoInt:
      if (a == kFalse || b == literal(1)) return a;
      if (b == kFalse || a == literal(1)) return b;
      break;
    case CndEInt:
      if (a.is_literal()) return a == kFalse ? b : c;
      if (b == c) return b;
      break;
    default: break;
  }
  return std::nullopt;
}

void rewrite_region(Function& function, Region& region,
                    const std::function<bool(const Builder&, Instruction&)>& expand) {
  Region rewritten;
  const Builder builder(function, rewritten);
  for (Node& node : region) {
    if (auto* block = std::get_if<Block>(&node)) {
      for (Instruction& instruction : block->instructions) {
        function.origin = instruction.origin;
        if (!expand(builder, instruction)) builder.append(instruction);
      }
      function.origin = {};
    } else {
      for_each_child(node, [&](Region& child) { rewrite_region(function, child, expand); });
      rewritten.push_back(std::move(node));
    }
  }
  region = std::move(rewritten);
}

}  // namespace

void append(Region& region, Node&& node) {
  const auto* block = std::get_if<Block>(&node);
  if (block != nullptr && block->instructions.empty()) return;
  if (block != nullptr && !region.empty() && std::holds_alternative<Block>(region.back())) {
    std::vector<Instruction>& last = last_block(region);
    last.insert(last.end(), block->instructions.begin(), block->instructions.end());
  } else {
    region.push_back(std::move(node));
  }
}

void append(Region& region, Region&& nodes) {
  for (Node& node : nodes) append(region, std::move(node));
}

void split_blocks(Region& region, const std::function<bool(const Instruction&)>& starts,
                  const std::function<bool(const Instruction&)>& ends) {
  for (Node& node : std::exchange(region, {})) {
    const auto* block = std::get_if<Block>(&node);
    if (block == nullptr) {
      region.push_back(std::move(node));
      continue;
    }
    bool has_ended = true;
    for (const Instruction& instruction : block->instructions) {
      if (has_ended || starts(instruction)) region.emplace_back(Block{});
      last_block(region).push_back(instruction);
      has_ended = ends(instruction);
    }
  }
}

void Builder::append(const Instruction& instruction) const {
  Origin& origin = last_block(*region_).emplace_back(instruction).origin;
  if (!origin.line) origin = function_->origin;
}

Results Builder::emit(const Operation& operation, const Operands& operands, size_t results) const {
  Instruction instruction{operation, operands, {}};
  while (instruction.results.size() < results)
    instruction.results.push_back(function_->new_value());
  append(instruction);
  return instruction.results;
}

void Builder::define(Value value, Operand as) const { append({Alu{Mov}, {as}, {value}}); }

Operand Builder::alu(hw::AluOp op, Operand a, Operand b, Operand c) const {
  Operands operands{a, b, c};
  while (operands.size() > hw::info(op).operands) operands.pop_back();
  if (std::ranges::all_of(operands, &Operand::is_literal)) return fold(op, a, b, c);
  if (const auto same = identity(op, a, b, c)) return *same;
  return emit(Alu{op}, operands, 1)[0];
}

Operand Builder::select_among(std::vector<Operand> choices, Operand position, u32 stride) const {
  for (u32 step = 1; step < choices.size(); step *= 2) {
    const Operand is_set = bit_and(position, literal(stride * step));
    for (size_t i = 0; i + step < choices.size(); i += 2 * step)
      choices[i] = select(is_set, choices[i + step], choices[i]);
  }
  return choices.front();
}

Operand Builder::extract(Operand dword, u32 offset, u32 width, bool sign_extend) const {
  if (offset + width == 32) return alu(sign_extend ? AshrInt : LshrInt, dword, literal(offset));
  if (offset == 0 && !sign_extend) return bit_and(dword, literal((1U << width) - 1));
  return alu(sign_extend ? BfeInt : BfeUint, dword, literal(offset), literal(width));
}

Operand Builder::pack(Operand dword, Operand field, u32 offset, u32 width) const {
  return bit_or(dword, shift_left(extract(field, 0, width), offset));
}

Value input_of(Function& function, Input input) {
  if (function.body.empty() || !std::holds_alternative<Block>(function.body.front())) {
    function.body.insert(function.body.begin(), Block{});
  }
  std::vector<Instruction>& first = std::get<Block>(function.body.front()).instructions;
  const auto found = std::ranges::find(first, Operation(input), &Instruction::operation);
  if (found == first.end()) {
    first.insert(first.begin(), Instruction{input, {}, {function.new_value()}});
  } else {
    std::rotate(first.begin(), found, found + 1);
  }
  return first.front().results[0];
}

void rewrite(Function& function, const std::function<bool(const Builder&, Instruction&)>& expand) {
  rewrite_region(function, function.body, expand);
}

Operand fold(hw::AluOp op, Operand a, Operand b, Operand c) {
  const auto bits = [](Operand x) { return hw::modify_operand(x.bits, x.abs, x.neg); };
  return literal(hw::evaluate(op, bits(a), bits(b), bits(c)));
}

void remove_private_arrays(Function& function, const std::vector<bool>& removed) {
  std::vector<PrivateArray> kept;
  std::vector<uint32_t> numbers;
  for (size_t i = 0; i < removed.size(); ++i) {
    numbers.push_back(kept.size());
    if (!removed[i]) kept.push_back(function.private_arrays[i]);
  }
  function.private_arrays = std::move(kept);
  for_each_instruction(function.body, [&](Instruction& instruction) {
    Access* access = access_of(instruction);
    if (access != nullptr && access->space == Space::Private && access->object != kAnyObject)
      access->object = numbers[access->object];
  });
}

}  // namespace r600cl::backend::ir
