#include "compiler/backend/tune/layout/bound_kernel.h"

#include <map>

#include "compiler/backend/analysis/addresses.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend::tune {
namespace {

using enum hw::AluOp;
using ir::literal;
using ir::Operand;

using Replacements = std::map<u32, Operand>;  // by dword

void replace_constant(Operand& operand, const Replacements& replacements) {
  const auto found = operand.is_constant() ? replacements.find(operand.bits) : replacements.end();
  if (found != replacements.end()) operand = ir::in_place_of(operand, found->second);
}

void replace_constants(ir::Region& region, const Replacements& replacements) {
  ir::for_each_operand(region, [&](Operand& operand) { replace_constant(operand, replacements); });
}

void assume_ids(ir::Function& function, const Box& groups, const Sizes& local) {
  for (u32 axis = 0; axis < 3; ++axis) {
    function.assumptions[group_id(axis).bits] = {groups.first[axis],
                                                 groups.first[axis] + groups.count[axis] - 1};
    function.assumptions[local_id(axis).bits] = {0, local[axis] - 1};
  }
}

// An id that has one value is that literal.
void fix_single_ids(ir::Function& function) {
  Replacements fixed;
  for (const auto& [dword, assumed] : function.assumptions) {
    if (assumed.min == assumed.max) fixed[dword] = literal(assumed.min);
  }
  replace_constants(function.body, fixed);
}

// Stands for the global id, less the offset, while work-groups are dissolved.
constexpr Operand item_id(u32 axis) { return header::work_group_count(axis); }

// The sum with each `size * group_id + local_id` as an item_id, if it has one.
std::optional<Sum> with_item_ids(const Sum& sum, const Sizes& local) {
  std::optional<Sum> result;
  for (const auto& [term, multiple] : sum.terms()) {
    for (u32 axis = 0; axis < 3; ++axis) {
      if (term.first != local_id(axis) && term.second != local_id(axis)) continue;
      const Operand factor = term.first == local_id(axis) ? term.second : term.first;
      const auto group = sum.terms().find(std::minmax(group_id(axis), factor));
      if (group == sum.terms().end() || group->second != multiple * local[axis]) continue;
      Sum change(item_id(axis));
      change.add(Sum(local_id(axis)), -1).add(Sum(group_id(axis)), -local[axis]);
      result = result.value_or(sum).add(change.times(Sum(factor)).value(), multiple);
    }
  }
  return result;
}

Operand build(const ir::Builder& b, const Sum& sum) {
  Operand total = ir::kFalse;
  for (const auto& [term, multiple] : sum.terms())
    total = b.add(total, b.multiply(b.multiply(term.first, term.second), literal(multiple)));
  return total;
}

// LLVM has reassociated get_global_id's sum, and programs spell it in their own ways.
void find_item_ids(ir::Function& function, const Sizes& local) {
  Values values(function);
  ir::for_each_instruction(function.body, [&](ir::Instruction& instruction) {
    const Expression e = expression_of(instruction);
    if (e.op != OrInt || !values.share_no_bits(e.a, e.b)) return;
    instruction.as<ir::Alu>()->op = AddInt;
    values.redefine(instruction);
  });
  Addresses addresses(values);
  const auto rewritten = [&](Operand operand) {
    return with_item_ids(addresses.sum_of(operand), local);
  };
  ir::rewrite(function, [&](const ir::Builder& b, const ir::Instruction& instruction) {
    const Expression e = expression_of(instruction);
    if (e.op != AddInt && e.op != SubInt) return false;
    const std::optional<Sum> sum = rewritten(instruction.results[0]);
    if (!sum) return false;
    // Where the operands account for all of it, the sum keeps its shape.
    Sum parts = rewritten(e.a).value_or(addresses.sum_of(e.a));
    parts.add(rewritten(e.b).value_or(addresses.sum_of(e.b)), e.op == AddInt ? 1 : -1);
    if (parts.terms() == sum->terms()) return false;
    b.define(instruction.results[0], build(b, *sum));
    return true;
  });
}

// By which the instruction divides the id, or 0.
u32 divisor_of(const ir::Instruction& instruction, Operand id) {
  const ir::Operands& in = instruction.operands;
  if (in.size() != 2 || in[0] != id || !in[1].is_literal()) return 0;
  if (expression_of(instruction).op == LshrInt) return 1U << in[1].bits % 32;
  return instruction.is<ir::Divide>() && in[1].bits <= INT32_MAX ? in[1].bits : 0;
}

}  // namespace

ir::Function BoundKernel::within(const Box& box) const {
  ir::Function part = function;
  assume_ids(part, box, local);
  fix_single_ids(part);
  return part;
}

Grid grid_of(const compiler::TuningKey& key) {
  Grid grid{.local_bytes = key.local_bytes};
  Sizes global{};
  for (const compiler::ParameterAssumption& assumed : key.assumptions) {
    for (u32 axis = 0; axis < 3; ++axis) {
      if (assumed.dword == header::local_size(axis).bits) grid.local[axis] = assumed.min;
      if (assumed.dword == header::global_size(axis).bits) global[axis] = assumed.min;
    }
  }
  for (u32 axis = 0; axis < 3; ++axis) grid.groups[axis] = global[axis] / grid.local[axis];
  return grid;
}

BoundKernel bind_launch(ir::Function prepared, const compiler::TuningKey& key) {
  const Grid grid = grid_of(key);
  BoundKernel kernel{.function = std::move(prepared),
                     .local = grid.local,
                     .groups = {.count = grid.groups},
                     .local_bytes = grid.local_bytes};
  ir::Function& function = kernel.function;
  Replacements known;
  for (const auto& [dword, min, max, alignment] : key.assumptions) {
    if (min == max) {
      known[dword] = literal(min);
      function.assumptions.erase(dword);
    } else {
      function.assumptions[dword] = {min, max, alignment};
    }
  }
  for (u32 axis = 0; axis < 3; ++axis) {
    known[header::work_group_count(axis).bits] = literal(kernel.groups.count[axis]);
    known[header::first_work_group(axis).bits] = ir::kFalse;
    const Operand offset = header::global_offset(axis);
    known[header::first_global_id(axis).bits] =
        known.contains(offset.bits) ? known[offset.bits] : offset;
  }
  replace_constants(function.body, known);
  for (ir::Uniform& uniform : function.uniforms) {
    for (Operand& operand : uniform.instruction.operands) replace_constant(operand, known);
  }
  ir::rewrite(function, [](const ir::Builder& b, const ir::Instruction& instruction) {
    const auto* input = instruction.as<ir::Input>();
    if (input == nullptr) return false;
    const bool is_local = input->source == ir::Input::Source::LocalId;
    b.define(instruction.results[0], (is_local ? local_id : group_id)(input->dimension));
    return true;
  });
  function = kernel.within(kernel.groups);
  return kernel;
}

void dissolve_work_groups(BoundKernel& kernel) {
  ir::Function& function = kernel.function;
  find_item_ids(function, kernel.local);
  remove_dead_code(function);
  ir::for_each_operand(function.body, [&](Operand operand) {
    if (operand == local_id(0) && kernel.groups.count[0] > 1) kernel.period = kernel.local[0];
  });

  ir::Region start;
  const ir::Builder b(function, start);
  Replacements ids;
  for (u32 axis = 0; axis < 3; ++axis) {
    const Operand item = group_id(axis);
    const u32 size = kernel.local[axis];
    Operand group = b.shift_right(item, std::countr_zero(size));
    Operand within = b.bit_and(item, literal(size - 1));
    if (!std::has_single_bit(size)) {
      group = b.emit(ir::Divide{}, {item, literal(size)}, 1)[0];
      // The minimum changes nothing, but tells the range.
      within =
          b.alu(MinUint, b.subtract(item, b.multiply(group, literal(size))), literal(size - 1));
    }
    ids[item_id(axis).bits] = item;
    ids[group_id(axis).bits] = group;
    ids[local_id(axis).bits] = kernel.groups.count[axis] == 1 ? item : within;
    kernel.groups.count[axis] *= std::exchange(kernel.local[axis], 1);
  }
  replace_constants(function.body, ids);
  ir::append(start, std::move(function.body));
  function.body = std::move(start);
  function = kernel.within(kernel.groups);
  kernel.local_bytes = 0;
}

bool unflatten(BoundKernel& kernel) {
  constexpr u32 kShortestRow = 16;
  ir::Function& function = kernel.function;
  auto& [first, count] = kernel.groups;
  const u32 axis = count[1] == 1 ? 0 : 1;
  if (count[2] != 1 || first[axis] != 0 || count[axis] > INT32_MAX) return false;
  const Operand id = group_id(axis);
  u32 length = count[axis];
  ir::for_each_instruction(function.body, [&](const ir::Instruction& instruction) {
    const u32 divisor = divisor_of(instruction, id);
    if (divisor >= kShortestRow && count[axis] % divisor == 0) length = std::min(length, divisor);
  });
  if (length == count[axis]) return false;

  // The axis that is taken over has had one value.
  replace_constants(function.body, {{group_id(axis + 1).bits, literal(first[axis + 1])}});
  const Operand row = group_id(axis + 1);
  const Operand column = item_id(axis);
  ir::rewrite(function, [&](const ir::Builder& b, const ir::Instruction& instruction) {
    const u32 divisor = divisor_of(instruction, id);
    if (divisor == length) {
      b.define(instruction.results[0], row);
    } else if (divisor != 0 && divisor % length == 0) {
      b.append({ir::Divide{}, {row, literal(divisor / length)}, instruction.results});
    } else if (std::has_single_bit(length) &&
               expression_of(instruction) == Expression{AndInt, id, literal(length - 1)}) {
      b.define(instruction.results[0], column);
    } else {
      return false;
    }
    return true;
  });
  ir::Region start;
  const ir::Builder b(function, start);
  const Operand flat = b.add(b.multiply(row, literal(length)), id);
  replace_constants(function.body, {{id.bits, flat}, {column.bits, id}});
  ir::append(start, std::move(function.body));
  function.body = std::move(start);
  first[axis + 1] = 0;
  count[axis + 1] = std::exchange(count[axis], length) / length;
  function = kernel.within(kernel.groups);
  return true;
}

void transpose(BoundKernel& kernel) {
  replace_constants(kernel.function.body, {{group_id(0).bits, group_id(1)},
                                           {group_id(1).bits, group_id(0)},
                                           {local_id(0).bits, local_id(1)},
                                           {local_id(1).bits, local_id(0)}});
  for (Sizes* sizes : {&kernel.local, &kernel.groups.first, &kernel.groups.count})
    std::swap((*sizes)[0], (*sizes)[1]);
  assume_ids(kernel.function, kernel.groups, kernel.local);
}

}  // namespace r600cl::backend::tune
