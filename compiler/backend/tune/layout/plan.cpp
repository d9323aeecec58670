#include "compiler/backend/tune/layout/plan.h"

#include <fmt/format.h>

#include "compiler/abi/known.h"

namespace r600cl::backend::tune {
namespace {

constexpr u32 kLeastWidth = 8;

// The widest power of two that leaves at most a sixteenth of the lanes idle, or the least.
u32 fitting_size(u32 count, u32 least, u32 most) {
  u32 size = std::min(most, std::bit_ceil(count));
  while (size > least && round_up(u64{count}, size) - count > count / 16) size /= 2;
  return size;
}

Sizes shape_for(const Sizes& counts, const Choice& choice) {
  const u64 rows = u64{counts[1]} * counts[2];
  Sizes shape;
  shape[0] = fitting_size(counts[0], kLeastWidth, std::min(choice.width, choice.lanes));
  if (rows < choice.lanes / shape[0])
    shape[0] = std::min<u32>(choice.lanes / std::bit_floor(rows), std::bit_ceil(counts[0]));
  const u32 left = choice.lanes / shape[0];
  shape[1] = counts[2] >= left ? fitting_size(counts[1], 1, left)
                               : std::min(left, std::bit_ceil(counts[1]));
  shape[2] = std::min(left / shape[1], counts[2]);
  return shape;
}

}  // namespace

Planner::Planner(const BoundKernel& kernel, const hw::Chip& chip, const Box& interior)
    : kernel_(kernel),
      chip_(chip),
      interior_(interior),
      leading_(leading_access(kernel.function)) {}

std::vector<Layout> Planner::layouts_for(const Choice& choice) const {
  Layout core{.core = choice.splits ? interior_ : kernel_.groups,
              .factor = {choice.across, choice.down, 1},
              .is_strided = {choice.strides_across && choice.across > 1}};
  // Rounding up to whole work-groups must not wrap round.
  if (std::ranges::max(kernel_.groups.count) > INT32_MAX) return {};
  if (!(kernel_.is_dissolved() ? tile(choice, core) : merge(choice, core))) return {};
  if (core.core == kernel_.groups) return {core};

  Layout frame = core;
  frame.part = Layout::Part::Frame;
  const u64 size = volume(kernel_.groups.count) - volume(core.core.count);
  if (size > INT32_MAX) return {};
  frame.is_strided = {};
  frame.interleaves = false;
  if (kernel_.is_dissolved()) {
    frame.factor = {1, 1, 1};
    frame.merged = {chip_.wave_lanes, 1, 1};
  } else {
    // It has few work-groups, which should spread over the GPU. Bytes still make dwords.
    frame.factor = {std::min(choice.across, 4U), 1, 1};
    frame.merged = {1, 1, 1};
  }
  return {core, frame};
}

// Leaves the core a whole number of lanes in each direction.
bool Planner::tile(const Choice& choice, Layout& core) const {
  if (core.core.count[0] < 2 * choice.across - 1) return false;
  // Work-items with the same local id would share all that follows from it. That is right, but
  // programs that measure the chip would then time work that is not done.
  if (core.is_strided[0] && kernel_.period > 1 &&
      core.core.count[0] / choice.across * (choice.across / 2) % kernel_.period == 0)
    return false;
  if (choice.aligns && !core.is_strided[0]) align(core);
  Sizes lanes;
  for (u32 axis = 0; axis < 3; ++axis) {
    lanes[axis] = core.core.count[axis] / core.factor[axis];
    core.core.count[axis] = lanes[axis] * core.factor[axis];
  }
  if (volume(lanes) == 0) return false;
  core.merged = shape_for(lanes, choice);
  return true;
}

// Solves  stride * x + per_row * y + per_slice * z + offset = 0  for x, modulo a lane's bytes.
void Planner::align(Layout& core) const {
  if (!leading_) return;
  Sizes strides = leading_->strides;
  u32 offset = leading_->offset;
  for (u32 axis = 1; axis < 3; ++axis) {
    if (kernel_.groups.count[axis] == 1)
      offset += std::exchange(strides[axis], 0) * kernel_.groups.first[axis];
  }
  // Where addresses fall, a lane's last work-item has its lowest.
  if (static_cast<i32>(strides[0]) < 0) offset += strides[0] * (core.factor[0] - 1);
  const u32 unit = std::countr_zero(strides[0]);
  const u32 modulus = std::min(core.factor[0], kWidestAccess >> std::min(unit, 4U));
  if (((strides[1] | strides[2]) & compiler::low_bits(unit)) != 0) return;
  // An odd number to the fourth is 1, modulo 16.
  const u32 odd = strides[0] >> unit;
  const auto solved = [&](u32 term) { return -(odd * odd * odd * (term >> unit)) % modulus; };
  const RowShift shift{solved(strides[1]), solved(strides[2]),
                       (solved(offset) - core.core.first[0]) % modulus, modulus};
  if (shift.per_row == 0 && shift.per_slice == 0) {
    core.core.first[0] += shift.constant;
    core.core.count[0] -= shift.constant;
  } else {
    core.shift = shift;
    core.core.count[0] -= modulus - 1;
  }
}

bool Planner::merge(const Choice& choice, Layout& core) const {
  if (kernel_.local[0] % choice.across != 0 || kernel_.local[1] % choice.down != 0) return false;
  if (kernel_.cooperation == Cooperation::Unknown)
    return volume(core.factor) == 1 && core.core == kernel_.groups;
  core.is_strided[1] = choice.strides_down && choice.down > 1;
  core.interleaves = choice.interleaves;
  u32& merged = core.merged[0] = most_merged(choice, core);
  u32& count = core.core.count[0];
  while (!choice.aligns && count % merged != 0) --merged;
  count -= count % merged;
  core.interleaves = core.interleaves && merged > 1;
  return true;
}

u32 Planner::most_merged(const Choice& choice, const Layout& layout) const {
  const u32 lanes = volume(kernel_.local) / volume(layout.factor);
  const u32 by_memory = chip_.local_bytes() / std::max(local_memory_stride(kernel_, layout), 1U);
  return std::max(std::min({choice.lanes / lanes, by_memory, layout.core.count[0]}), 1U);
}

std::string describe(const Layout& layout) {
  const char* part = layout.part == Layout::Part::Frame ? "the edges of a tuned launch" : "tuned";
  if (volume(layout.factor) == 1) return part;
  return fmt::format("{}, {} x {} work-items a lane", part, layout.factor[0], layout.factor[1]);
}

}  // namespace r600cl::backend::tune
