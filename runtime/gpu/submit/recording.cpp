// Packing the backlog into batches, and sending them.
#include <algorithm>
#include <new>

#include "runtime/gpu/submit/batch.h"
#include "runtime/gpu/submit/submitter.h"

namespace r600cl::runtime {
namespace {

constexpr Failure kNoHostMemory{Failure::Kind::OutOfHostMemory, "the host ran out of memory"};

}  // namespace

// Tells whether all of the job is now in batches, or has been found done by a review.
bool Submitter::record(Job& job) noexcept {
  if (!failing_ && std::holds_alternative<MarkerCommand>(job.task) && job.timing == nullptr) {
    mark_recorded(job.ticket);
    return true;
  }
  while (!failing_ && done_ < job.ticket && !job.awaits_review && (open_.batch || open_batch())) {
    const bool finished = record_part(job);
    if (finished) mark_recorded(job.ticket);
    if (!finished || open_.batch->worst_case_ns() >= open_.batch->limits().batch_ns) send();
    if (finished) return true;
  }
  return done_ >= job.ticket;
}

bool Submitter::record_part(Job& job) noexcept {
  Batch& batch = *open_.batch;
  // If none of the task fits, the next batch reports its start again.
  if (job.timing != nullptr && !job.has_started) batch.report_time(job.timing->start_ns);
  const u64 work_before = batch.worst_case_ns();
  const auto record_marker = [&](MarkerCommand) {
    batch.add_work(0);
    return batch.has_room({});
  };
  const auto record_launch = [&](Launch& launch) {
    while (!launch.slicer) {
      if (!launch.record_piece(batch)) return false;
      if (!launch.go_to_next_part()) return true;
    }
    open_.needs_review = job.awaits_review = launch.slicer->record(launch, batch);
    return false;
  };
  const auto record_transfer = [&](Transfer& transfer) { return transfer.record(batch); };
  const bool finished =
      std::visit(Overloaded{record_marker, record_launch, record_transfer}, job.task);
  job.has_started = job.has_started || batch.worst_case_ns() != work_before;
  if (job.timing != nullptr && (finished || job.awaits_review))
    batch.report_time(job.timing->end_ns);
  return finished;
}

void Submitter::mark_recorded(u64 ticket) noexcept {
  if (open_.batch) {
    open_.last_ticket = ticket;
  } else if (!in_flight_.empty()) {
    in_flight_.back().last_ticket = ticket;
  } else {
    done_ = ticket;
  }
}

bool Submitter::open_batch() noexcept {
  const TimeLimits& limits = gpu_.facts().time_limits;
  u64 in_flight_ns = 0;
  for (const Submission& sent : in_flight_) {
    in_flight_ns += std::min(sent.batch->worst_case_ns(), limits.batch_ns);
  }
  if (in_flight_.size() == kMaxInFlight ||
      in_flight_ns >= kMaxFullBatchesInFlight * limits.batch_ns)
    return false;

  // A batch is not reused while a thread waits on it: that thread would wait for the new work too.
  const auto spare = std::find_if(spare_batches_.rbegin(), spare_batches_.rend(),
                                  [](const auto& batch) { return batch.use_count() == 1; });
  std::optional<Failure> failure;
  if (spare != spare_batches_.rend()) {
    open_.batch = std::move(*spare);
    spare_batches_.erase(std::next(spare).base());
  } else {
    try {
      open_.batch = std::make_shared<Batch>(gpu_.device(), limits);
    } catch (const winsys::DrmError& error) {
      failure = failure_of(error);
    } catch (const std::bad_alloc&) {
      failure = kNoHostMemory;
    }
  }
  if (failure) {
    if (in_flight_.empty()) failing_ = failure;  // otherwise one of those will do
    return false;
  }
  open_.batch->begin(++batches_begun_);
  open_.last_ticket = last_sent();
  return true;
}

void Submitter::send() noexcept {
  try {
    open_.batch->send();
    in_flight_.push_back(std::exchange(open_, {}));
  } catch (const winsys::DrmError& error) {
    failing_ = failure_of(error);
  } catch (const std::bad_alloc&) {
    failing_ = kNoHostMemory;
  }
  retire();
}

}  // namespace r600cl::runtime
