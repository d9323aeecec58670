#include "compiler/backend/preempt/live_values.h"

#include <algorithm>

namespace r600cl::backend {

using ir::Operand;

Operand LiveValues::current(u32 id) const {
  const auto found = names_.find(id);
  return found != names_.end() ? found->second : ir::Value{id};
}

void LiveValues::rename(Operand& operand) const {
  if (operand.is_value()) operand = ir::in_place_of(operand, current(operand.bits));
}

void LiveValues::note_recomputed(const ir::Block& block) {
  const auto is_recomputed = [&](Operand operand) {
    return !operand.is_value() || !needs_saving(operand.value());
  };
  for (const ir::Instruction& instruction : block.instructions) {
    if (instruction.is<ir::Input>() || (ir::is_arithmetic(instruction) &&
                                        std::ranges::all_of(instruction.operands, is_recomputed))) {
      for (const ir::Value result : instruction.results) recomputed_.insert(result.id);
    }
  }
}

std::vector<Operand> LiveValues::reload(const ir::Builder& b, const ir::Condition& condition,
                                        std::span<const u32> ids, const LiveSet& live) {
  if (ids.empty()) return {};
  ir::IfBuilder loads(b, condition);
  const Operand base = area_.values(loads.then());
  const auto is_live = [&](u32 id) { return live.contains(id); };
  std::vector<Operand> loaded;
  for (u32 row = 0; loaded.size() < ids.size(); ++row) {
    if (row == rows_.size()) rows_.emplace_back();
    if (std::ranges::any_of(rows_[row], is_live)) continue;
    const size_t count = std::min(ids.size() - loaded.size(), SaveArea::kRowValues);
    rows_[row].clear();
    for (const u32 id : ids.subspan(loaded.size(), count)) rows_[row].push_back(id);
    for (const ir::Value value : SaveArea::load_row(loads.then(), base, row, count))
      loaded.push_back(loads.join(value));
  }
  loads.close();
  most_rows_ = std::max<u32>(most_rows_, rows_.size());
  return loaded;
}

void LiveValues::save(const ir::Builder& b, const LiveSet& live,
                      const std::map<u32, Operand>& carried) const {
  const Operand base = area_.values(b);
  for (u32 row = 0; row < rows_.size(); ++row) {
    std::vector<Operand> data;
    for (const u32 id : rows_[row]) {
      data.push_back(carried.contains(id) ? carried.at(id)
                                          : (live.contains(id) ? current(id) : ir::kUndefined));
    }
    while (!data.empty() && data.back().is_undefined()) data.pop_back();
    if (!data.empty()) area_.store_row(b, base, row, data);
  }
}

}  // namespace r600cl::backend
