// Which lane runs which work-items.
//
// A launch is cut into a box of work-groups, the *core*, and the *frame* that is left around it.
// The core gets code that knows its ids' ranges, and so has no bounds checks and no ragged edge.
//
//   +-------------+
//   |    frame    |      Each is a part with a dispatch of its own. The flush between them lets
//   | +---------+ |      the core store whole dwords on the fast path where the frame stores
//   | |  core   | |      bytes on the complete one.
//   | +---------+ |
//   +-------------+
#pragma once

#include "compiler/backend/tune/layout/bound_kernel.h"

namespace r600cl::backend::tune {

inline constexpr u32 kWidestAccess = 16;  // in bytes

// Moves each row of the core to the right, by
//   (per_row * y + per_slice * z + constant) % modulus
// work-items, so that its stores are aligned although the pitch is odd.
struct RowShift {
  u32 per_row = 0;
  u32 per_slice = 0;
  u32 constant = 0;
  u32 modulus = 1;  // a power of two
  friend auto operator<=>(const RowShift&, const RowShift&) = default;
};

struct Layout {
  enum class Part : u8 { Core, Frame };

  Part part = Part::Core;
  Box core;
  RowShift shift;
  // A lane's work-items. With Cooperation::None they are of the core's, and else of a work-group's.
  Sizes factor{1, 1, 1};
  std::array<bool, 3> is_strided{};  // along an axis they are not neighbours, but far apart
  // The work-groups of the kernel that make one of the hardware's; with Cooperation::None, the
  // lanes. In a frame only the first counts.
  Sizes merged{1, 1, 1};
  // Merged work-groups lie side by side, so that a wavefront has a few rows of each, and not one
  // behind the other.
  bool interleaves = false;

  // Of the hardware's work-group, along which the merged ones lie.
  u32 merged_axis() const { return interleaves ? 0 : 2; }
  friend auto operator<=>(const Layout&, const Layout&) = default;
};

// In work-groups.
u32 frame_size(const BoundKernel& kernel, const Layout& layout);

// From one merged work-group's local memory to the next.
u32 local_memory_stride(const BoundKernel& kernel, const Layout& layout);

Grid grid_of(const BoundKernel& kernel, const Layout& layout);

// The work-groups that the part's are among.
Box extent_of(const BoundKernel& kernel, const Layout& layout);

}  // namespace r600cl::backend::tune
