#include "runtime/gpu/launch.h"

#include "runtime/gpu/batch.h"
#include "runtime/gpu/dispatch.h"

namespace r600cl::runtime {

// Code that cannot be preempted is cut, between groups, into pieces whose worst case fits a batch.
bool Launch::record_piece(Batch& batch) {
  const auto limit_ns = static_cast<double>(batch.limits().submission_ns);
  u64 rounds = shape.rounds_within(limit_ns);
  if (rounds > shape.resident_rounds && rounds < shape.rounds(groups.left()))
    rounds = round_down(rounds, shape.resident_rounds);
  u64 left = groups.trimmed(std::min(groups.left(), rounds * shape.simds));
  do {
    GroupCursor after = groups;
    const GroupBox box = after.take(std::min(left, most_dispatch_groups));
    const double total_ns =
        static_cast<double>(batch.estimate_ns()) + shape.worst_ns(shape.rounds(box.groups()));
    if (!batch.is_empty() && (total_ns > limit_ns || !has_room_for_dispatch(*this, batch))) break;
    record_dispatch(*this, box, batch);
    groups = after;
    left -= box.groups();
  } while (left != 0);
  return groups.left() == 0;
}

}  // namespace r600cl::runtime
