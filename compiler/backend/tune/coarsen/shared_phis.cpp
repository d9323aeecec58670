#include "compiler/backend/tune/coarsen/shared_phis.h"

#include <map>

namespace r600cl::backend::tune {

SharedPhi::SharedPhi(OperandList initial, bool is_index, const Known& facts, const Values& values,
                     IndexAlgebra& indices)
    : initial_(std::move(initial)), facts_(facts), indices_(indices), leaders_(initial_.size()) {
  std::vector<Split> starts;
  for (const ir::Operand start : initial_)
    starts.push_back({is_index ? indices.split(start).base : start});
  refine(starts);
  if (!is_index) return;
  alignment_bits_ = kMaxAlignmentBits;
  for (const size_t leader : leaders_)
    alignment_bits_ = std::min(alignment_bits_, values.known(initial_[leader]).trailing_zeros());
}

// Parts the work-items that differ in `by`, and tells whether there were any.
bool SharedPhi::refine(const std::vector<Split>& by) {
  std::map<std::pair<size_t, Split>, size_t> firsts;
  const std::vector<size_t> before = leaders_;
  for (size_t item = 0; item < leaders_.size(); ++item)
    leaders_[item] = firsts.try_emplace({before[item], by[item]}, item).first->second;
  return leaders_ != before;
}

OperandList SharedPhi::open(ir::Function& function, ir::Loop& loop, Values& values) {
  first_phi_ = loop.phis.size();
  OperandList current;
  for (size_t item = 0; item < leaders_.size(); ++item) {
    const size_t leader = leaders_[item];
    if (leader != item) {
      current.push_back(indices_.add(current[leader], offset_of(item) - offset_of(leader)));
      continue;
    }
    const ir::Value result = function.new_value();
    loop.phis.push_back({result, initial_[item], {}});
    const Range range = facts_.range();
    values.assume(result, {range.low, range.high, facts_.zeros() | low_bits(alignment_bits_)});
    current.emplace_back(result);
  }
  return current;
}

bool SharedPhi::close(ir::Loop& loop, const OperandList& next, const Values& values) {
  std::vector<Split> steps;
  for (size_t item = 0, phi = first_phi_; item < leaders_.size(); ++item) {
    steps.push_back(indices_.split(next[item]));
    steps.back().offset -= offset_of(item);
    if (leaders_[item] == item) loop.phis[phi++].next = next[item];
  }
  const bool has_parted = refine(steps);
  const u32 assumed = alignment_bits_;
  for (const size_t leader : leaders_) {
    alignment_bits_ = std::min({alignment_bits_, values.known(next[leader]).trailing_zeros(),
                                values.known(initial_[leader]).trailing_zeros()});
  }
  return !has_parted && alignment_bits_ == assumed;
}

}  // namespace r600cl::backend::tune
