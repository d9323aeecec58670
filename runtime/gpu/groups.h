// How a range is cut into work-groups, and those into dispatches.
#pragma once

#include <array>

#include "support/types.h"

namespace r600cl::runtime {

using Sizes = std::array<u32, 3>;

// A local size that divides `global`, of at most `most` work-items. It fills its wavefronts of
// `lanes` as well as may be, and is as large as leaves two groups for each of the `simds`.
Sizes choose_group_size(const Sizes& global, u32 most, u32 lanes, u32 simds);

// What one DISPATCH_DIRECT can run.
struct GroupBox {
  Sizes first{};
  Sizes count{};

  u64 groups() const { return u64{count[0]} * count[1] * count[2]; }
};

// Goes through the groups of a launch, x fastest.
class GroupCursor {
 public:
  explicit GroupCursor(const Sizes& counts = {1, 1, 1}) : counts_(counts) {}

  // Saturates, far beyond what could ever finish.
  u64 left() const;

  // As many as `most`, or fewer so as to end with a row or a plane and so need fewer boxes.
  u64 trimmed(u64 most) const;

  // The largest box of at most `most` groups that comes next.
  GroupBox take(u64 most);

 private:
  Sizes counts_;
  Sizes next_{};
};

}  // namespace r600cl::runtime
