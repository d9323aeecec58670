#include "compiler/backend/tune/coarsen/joins.h"

#include <map>

#include "compiler/backend/analysis/loops.h"

namespace r600cl::backend::tune {

OperandList Joins::append_if(ir::Operand truth, const Arm& then_arm, const Arm& else_arm) {
  if (truth.is_literal()) return truth == ir::kFalse ? else_arm() : then_arm();
  ir::If branch{.condition = ir::where_set(truth)};
  const auto build = [&](ir::Region& region, const Arm& arm) {
    const Algebra::Scope scope(indices_.plain(), region);
    return arm();
  };
  const std::vector ways{build(branch.then_region, then_arm), build(branch.else_region, else_arm)};
  const Shared shared = share(ways, ways[0].size());
  for (size_t i = 0; i < shared.results.size(); ++i)
    branch.phis.push_back({shared.results[i], shared.columns[i][0], shared.columns[i][1]});
  indices_.plain().region().emplace_back(std::move(branch));
  return outputs_of(shared);
}

OperandList Joins::append_loop(ir::Loop loop, size_t count) {
  const std::vector<ir::Break*> exits = breaks_of(loop);
  std::vector<OperandList> ways;
  for (ir::Break* exit : exits) ways.push_back(std::exchange(exit->values, {}));
  const Shared shared = share(ways, count);
  loop.results = shared.results;
  for (const OperandList& column : shared.columns) {
    for (size_t way = 0; way < exits.size(); ++way) exits[way]->values.push_back(column[way]);
  }
  indices_.plain().region().emplace_back(std::move(loop));
  return outputs_of(shared);
}

Joins::Shared Joins::share(const std::vector<OperandList>& ways, size_t count) {
  Shared shared;
  std::map<std::vector<Split>, Split> firsts;  // the result of each pattern, and its offset
  for (size_t i = 0; i < count; ++i) {
    OperandList column;
    std::vector<Split> pattern;
    std::optional<u32> offset;
    std::optional<Known> known;
    for (const OperandList& way : ways) {
      column.push_back(way[i]);
      Split& part = pattern.emplace_back(indices_.split(way[i]));
      known = Known::either(known.value_or(values_.known(way[i])), values_.known(way[i]));
      if (way[i].is_undefined()) continue;
      offset = offset.value_or(part.offset);
      part.offset -= *offset;
    }
    const auto [first, is_new] = firsts.try_emplace(std::move(pattern));
    if (is_new) {
      const ir::Value result = shared.results.emplace_back(function_.new_value());
      values_.assume(result, known.value_or(Known()));
      shared.columns.push_back(std::move(column));
      first->second = {result, offset.value_or(0)};
    }
    shared.outputs.push_back({first->second.base, offset.value_or(0) - first->second.offset});
  }
  return shared;
}

OperandList Joins::outputs_of(const Shared& shared) {
  OperandList outputs;
  for (const auto& [base, offset] : shared.outputs) outputs.push_back(indices_.add(base, offset));
  return outputs;
}

}  // namespace r600cl::backend::tune
