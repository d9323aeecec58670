// Dispatches that need positions are small enough for 24-bit multiplies.
#include "compiler/backend/ir/position.h"

#include "compiler/backend/ir/header.h"

namespace r600cl::backend::ir {
namespace {

Operand linear(const Builder& b, const std::array<Operand, 3>& id, Operand width, Operand height) {
  const Operand row = b.alu(hw::AluOp::MulAddUint24, id[2], height, id[1]);
  return b.alu(hw::AluOp::MulAddUint24, row, width, id[0]);
}

}  // namespace

void prepend(Function& function, const std::function<void(const Builder&, const Ids&)>& build) {
  Ids ids;
  for (uint8_t d = 0; d < 3; ++d) ids.local[d] = input_of(function, {Input::Source::LocalId, d});
  for (uint8_t d = 0; d < 3; ++d)
    ids.work_group[d] = input_of(function, {Input::Source::GroupId, d});
  std::vector<Instruction>& first = std::get<Block>(function.body.front()).instructions;
  const auto end_of_inputs = first.begin() + ids.local.size() + ids.work_group.size();
  Region start;
  append(start, Block{{first.begin(), end_of_inputs}});
  first.erase(first.begin(), end_of_inputs);
  build({function, start}, ids);
  append(start, std::move(function.body));
  function.body = std::move(start);
}

Operand item_in_work_group(const Builder& b, const Ids& ids) {
  return linear(b, ids.local, header::local_size(0), header::local_size(1));
}

Operand work_group_in_dispatch(const Builder& b, const Ids& ids) {
  return linear(b, ids.work_group, header::kDispatchWorkGroupsX, header::kDispatchWorkGroupsY);
}

Operand item_in_dispatch(const Builder& b, Operand work_group, Operand item) {
  return b.alu(hw::AluOp::MulAddUint24, work_group, header::kWorkGroupSize, item);
}

}  // namespace r600cl::backend::ir
