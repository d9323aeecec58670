#include "compiler/backend/tune/coarsen/work_items.h"

#include "compiler/backend/error.h"
#include "compiler/backend/optimise/speculation.h"

namespace r600cl::backend::tune {
namespace {

using enum hw::AluOp;
using ir::kFalse;
using ir::kTrue;
using ir::Operand;

// In instructions of one work-item, with those of trials that are thrown away.
constexpr size_t kMaxWork = 200'000;

}  // namespace

bool is_predicated(const Members& members) {
  return std::ranges::any_of(members, [](const Member& m) { return m.is_active != kTrue; });
}

WorkItems::WorkItems(ir::Function& function, size_t value_count, Lane lane,
                     const IndexValues& index_values, const Values& values, IndexAlgebra& indices)
    : function_(function),
      value_count_(value_count),
      array_count_(function.private_arrays.size()),
      lane_(std::move(lane)),
      index_values_(index_values),
      values_(values),
      indices_(indices),
      addresses_(values),
      copies_(lane_.items.size() * value_count) {
  const std::vector<ir::PrivateArray> arrays = std::exchange(function.private_arrays, {});
  for (size_t item = 0; item < lane_.items.size(); ++item)
    function.private_arrays.insert(function.private_arrays.end(), arrays.begin(), arrays.end());
}

Members WorkItems::all() const {
  Members members;
  for (u32 item = 0; item < lane_.items.size(); ++item) members.push_back({item});
  return members;
}

Operand WorkItems::any_active(const Members& members) {
  Operand any = kFalse;
  for (const Member& member : members) any = indices_.plain().make(OrInt, any, member.is_active);
  return any;
}

Operand& WorkItems::copy_of(ir::Value value, u32 item) {
  return copies_[item * value_count_ + value.id];
}

Operand WorkItems::resolve(Operand operand, u32 item) {
  Operand copy = operand.is_value() ? copy_of(operand.value(), item) : operand;
  for (u32 axis = 0; operand.is_constant() && axis < 3; ++axis) {
    if (operand.bits == group_id(axis).bits) copy = lane_.items[item].group[axis];
    if (operand.bits == local_id(axis).bits) copy = lane_.items[item].local[axis];
  }
  return ir::in_place_of(operand, copy);
}

OperandList WorkItems::resolve(const OperandList& operands, const Members& members) {
  OperandList copies;
  for (const Operand operand : operands) {
    for (const Member& member : members) copies.push_back(resolve(operand, member.item));
  }
  return copies;
}

void WorkItems::define(const OperandList& results, const Members& members,
                       const OperandList& copies) {
  auto copy = copies.begin();
  for (const Operand result : results) {
    for (const Member& member : members) copy_of(result.value(), member.item) = *copy++;
  }
}

OperandList WorkItems::truths_of(const ir::Condition& test, const Members& members) {
  OperandList truths;
  for (const Member& member : members) {
    truths.push_back(indices_.make(test.compare, resolve(test.operands[0], member.item),
                                   resolve(test.operands[1], member.item)));
  }
  return truths;
}

void WorkItems::run(const ir::Instruction& old, const Members& members) {
  work_ += members.size();
  if (work_ > kMaxWork) throw Unsupported("coarsening it takes too long");
  if (old.is<ir::Barrier>() && members.size() != lane_.items.size())
    throw Unsupported("work-items may part ways before a barrier");
  function_.origin = old.origin;
  std::vector<ir::Instruction> copies;
  for (const Member& member : members) copies.push_back(instance_for(old, member.item));

  // Work-items that run the same instruction on the same operands share it, unless it counts.
  std::vector<bool> is_done(members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    if (is_done[i]) continue;
    Members sharers{members[i]};
    for (size_t other = i + 1; !old.is<ir::Atomic>() && other < members.size(); ++other) {
      if (copies[other] != copies[i]) continue;
      is_done[other] = true;
      sharers.push_back(members[other]);
    }
    // Some member is active, or this code would have been skipped.
    if (sharers.size() != members.size() && is_predicated(sharers))
      make_harmless(copies[i], sharers);
    const OperandList results = emit(copies[i]);
    for (const Member& sharer : sharers) {
      for (size_t r = 0; r < results.size(); ++r) copy_of(old.results[r], sharer.item) = results[r];
    }
  }
}

// It keeps the old results.
ir::Instruction WorkItems::instance_for(ir::Instruction instruction, u32 item) {
  for (Operand& operand : instruction.operands) operand = resolve(operand, item);
  ir::Access* access = ir::access_of(instruction);
  if (access == nullptr) return instruction;
  Operand& address = instruction.operands[0];
  if (access->space == ir::Space::Local) {
    address = indices_.make(AddInt, address, lane_.local_memory);
    access->alignment = std::min<u8>(access->alignment, sizeof(u32));
  }
  if (access->space == ir::Space::Private) access->object += item * array_count_;

  Sum whole = addresses_.sum_of(address);
  whole.add(Sum(ir::literal(access->offset)));
  u32 zeros = std::countr_zero(kWidestAccess);
  for (const auto& [term, multiple] : whole.terms()) {
    zeros = std::min<u32>(zeros, std::countr_zero(multiple) +
                                     values_.known(term.first).trailing_zeros() +
                                     values_.known(term.second).trailing_zeros());
  }
  access->alignment = std::max<u32>(access->alignment, 1U << zeros);
  const Split split = indices_.split(address);
  address = split.base;
  access->offset += split.offset;
  return instruction;
}

// Gives it harmless operands where it runs for no one.
void WorkItems::make_harmless(ir::Instruction& instruction, const Members& members) {
  if (auto* load = instruction.as<ir::Load>()) {
    // The base alone need not be aligned.
    Operand& address = instruction.operands[0];
    address = indices_.add(address, std::exchange(load->access.offset, 0));
    address = indices_.select(any_active(members), address, kFalse);
  } else if (instruction.is<ir::Texture>() ||
             (instruction.is<ir::Alu>() && !can_speculate(instruction))) {
    for (Operand& operand : instruction.operands) {
      const Operand chosen =
          indices_.select(any_active(members), {operand.kind, operand.bits}, kFalse);
      operand = ir::in_place_of(operand, chosen);
    }
  }
}

OperandList WorkItems::emit(ir::Instruction instruction) {
  if (const Expression e = expression_of(instruction); e.op != Nop) {
    return {index_values_.contains(instruction.results[0])
                ? indices_.make(e.op, e.a, e.b, e.c)
                : indices_.plain().make(e.op, e.a, e.b, e.c)};
  }
  if (const auto* divide = instruction.as<ir::Divide>())
    return {indices_.divide(instruction.operands[0], instruction.operands[1], divide->is_signed)};
  for (ir::Value& result : instruction.results) result = function_.new_value();
  const ir::Results results = indices_.plain().append(instruction);
  return {results.begin(), results.end()};
}

}  // namespace r600cl::backend::tune
