#include "runtime/gpu/launch/work_groups.h"

#include <algorithm>
#include <vector>

#include "compiler/abi/abi.h"
#include "hardware/pm4/registers.h"

namespace r600cl::runtime {
namespace {

static_assert(compiler::kMaxDispatchWorkGroups <= hw::pm4::kMaxGroupsPerDimension);

using Wide = unsigned __int128;

// Largest first.
std::vector<u32> divisors(u32 number, u32 most) {
  std::vector<u32> result;
  for (u32 divisor = std::min(number, most); divisor > 0; --divisor) {
    if (number % divisor == 0) result.push_back(divisor);
  }
  return result;
}

}  // namespace

Sizes choose_work_group_size(const Sizes& global, u32 most, u32 lanes, u32 simds) {
  const Wide items = Wide{global[0]} * global[1] * global[2];
  u32 wanted = most < lanes ? most : round_down(most, lanes);
  while (wanted >= 2 * lanes && items < Wide{wanted} * 2 * simds) {
    wanted = round_down(wanted / 2, lanes);
  }
  if (global[0] % wanted == 0) return {wanted, 1, 1};

  // Idle lanes cost most. Among equals, the widest in x comes first, and its accesses coalesce.
  const auto score = [&](u32 size) {
    const double filled = static_cast<double>(size) / round_up(size, lanes);
    const double nearness = static_cast<double>(std::min(size, wanted)) / std::max(size, wanted);
    return filled * (3 + nearness);
  };
  Sizes best = {1, 1, 1};
  double best_score = 0;
  const std::vector<u32> heights = divisors(global[1], most);
  const std::vector<u32> depths = divisors(global[2], most);
  for (const u32 x : divisors(global[0], most)) {
    for (const u32 y : heights) {
      for (const u32 z : depths) {
        if (x * y * z > most || score(x * y * z) <= best_score) continue;
        best = {x, y, z};
        best_score = score(x * y * z);
      }
    }
  }
  return best;
}

u64 WorkGroupCursor::left() const {
  const Wide rows = Wide{counts_[2] - next_[2]} * counts_[1] - next_[1];
  return static_cast<u64>(std::min(rows * counts_[0] - next_[0], Wide{1} << 56));
}

u64 WorkGroupCursor::trimmed(u64 most) const {
  if (most >= left()) return most;
  const u64 plane = u64{counts_[0]} * counts_[1];
  const u64 done = u64{next_[1]} * counts_[0] + next_[0];
  for (const u64 unit : {plane, u64{counts_[0]}}) {
    if (most >= unit) return most - (done + most) % unit;
  }
  return most;
}

WorkGroupBox WorkGroupCursor::take(u64 most) {
  // A box spreads into a dimension only if it covers the ones before it wholly.
  WorkGroupBox box{.first = next_, .count = {1, 1, 1}};
  size_t axis = 0;
  for (;; ++axis) {
    box.count[axis] = std::min<u64>(
        {counts_[axis] - next_[axis], most / box.work_groups(), compiler::kMaxDispatchWorkGroups});
    if (axis == 2 || box.count[axis] < counts_[axis]) break;
  }
  next_[axis] += box.count[axis];
  for (; axis < 2 && next_[axis] == counts_[axis]; ++axis) {
    next_[axis] = 0;
    ++next_[axis + 1];
  }
  return box;
}

}  // namespace r600cl::runtime
