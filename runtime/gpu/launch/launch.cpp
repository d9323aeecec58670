#include "runtime/gpu/launch/launch.h"

#include "runtime/gpu/launch/dispatch.h"
#include "runtime/gpu/submit/batch.h"

namespace r600cl::runtime {

// Code that cannot be preempted is cut, between work-groups, into pieces whose worst case fits a
// batch.
bool Launch::record_piece(Batch& batch) {
  const auto limit_ns = static_cast<double>(batch.limits().submission_ns);
  u64 rounds = shape.rounds_within(limit_ns);
  if (rounds > shape.estimated_resident_rounds && rounds < shape.rounds(work_groups.left()))
    rounds = round_down(rounds, shape.estimated_resident_rounds);
  u64 left = work_groups.trimmed(std::min(work_groups.left(), rounds * shape.simds));
  do {
    WorkGroupCursor after = work_groups;
    const WorkGroupBox box = after.take(std::min(left, max_dispatch_work_groups));
    const double total_ns = static_cast<double>(batch.worst_case_ns()) +
                            shape.worst_ns(shape.rounds(box.work_groups()));
    if (!batch.is_empty() && (total_ns > limit_ns || !has_room_for_dispatch(*this, batch))) break;
    record_dispatch(*this, box, batch);
    work_groups = after;
    left -= box.work_groups();
  } while (left != 0);
  return work_groups.left() == 0;
}

}  // namespace r600cl::runtime
