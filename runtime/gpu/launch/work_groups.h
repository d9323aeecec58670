// How a range is cut into work-groups, and those into dispatches.
#pragma once

#include <array>

#include "support/types.h"

namespace r600cl::runtime {

using Sizes = std::array<u32, 3>;

// Chooses a local size that divides `global` and has at most `most` work-items. It wastes as few of
// each wavefront's `lanes` as it can, and is the largest that still gives each of the `simds` two
// work-groups.
Sizes choose_work_group_size(const Sizes& global, u32 most, u32 lanes, u32 simds);

// What one DISPATCH_DIRECT can run.
struct WorkGroupBox {
  Sizes first{};
  Sizes count{};

  u64 work_groups() const { return u64{count[0]} * count[1] * count[2]; }
};

// Goes through the work-groups of a launch, x fastest.
class WorkGroupCursor {
 public:
  explicit WorkGroupCursor(const Sizes& counts = {1, 1, 1}) : counts_(counts) {}

  // Saturates, far beyond what could ever finish.
  u64 left() const;

  // As many as `most`, or fewer so as to end with a row or a plane and so need fewer boxes.
  u64 trimmed(u64 most) const;

  // The largest box of at most `most` work-groups that comes next.
  WorkGroupBox take(u64 most);

 private:
  Sizes counts_;
  Sizes next_{};
};

}  // namespace r600cl::runtime
