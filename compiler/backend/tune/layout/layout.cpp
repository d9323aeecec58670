#include "compiler/backend/tune/layout/layout.h"

#include "hardware/timing.h"

namespace r600cl::backend::tune {

u32 frame_size(const BoundKernel& kernel, const Layout& layout) {
  return volume(kernel.groups.count) - volume(layout.core.count);
}

// Lanes of different work-groups often use one address at once. An odd number of dwords puts those
// in different banks.
u32 local_memory_stride(const BoundKernel& kernel, const Layout& layout) {
  const bool share_wavefronts =
      layout.interleaves || volume(kernel.local) / volume(layout.factor) < hw::kMaxLocalBanks;
  const u32 dwords = divide_up(kernel.local_bytes, 4);
  return 4 * (share_wavefronts && dwords != 0 ? dwords | 1 : dwords);
}

Grid grid_of(const BoundKernel& kernel, const Layout& layout) {
  const bool is_core = layout.part == Layout::Part::Core;
  Grid grid{.local = layout.merged,
            .groups = is_core ? layout.core.count : Sizes{frame_size(kernel, layout), 1, 1}};
  for (u32 axis = 0; axis < 3; ++axis) {
    if (kernel.is_dissolved()) {
      grid.groups[axis] /= layout.factor[axis];
    } else {
      grid.local[axis] = kernel.local[axis] / layout.factor[axis];
    }
    grid.groups[axis] = divide_up(grid.groups[axis], layout.merged[axis]);
  }
  if (kernel.is_dissolved()) return grid;
  const u32 merged = layout.merged[0];
  grid.local[layout.merged_axis()] *= merged;
  grid.local_bytes = (merged - 1) * local_memory_stride(kernel, layout) + kernel.local_bytes;
  return grid;
}

Box extent_of(const BoundKernel& kernel, const Layout& layout) {
  if (layout.part == Layout::Part::Frame) return kernel.groups;
  Box box = layout.core;
  box.count[0] += layout.shift.modulus - 1;
  return box;
}

}  // namespace r600cl::backend::tune
