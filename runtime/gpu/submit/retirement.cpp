// Finding out how batches have ended, and which tasks a failure takes with it.
#include <algorithm>
#include <new>

#include "runtime/gpu/submit/batch.h"
#include "runtime/gpu/submit/submitter.h"

namespace r600cl::runtime {
namespace {

using enum Failure::Kind;

constexpr Failure kHung{Reset, "the GPU hung and was reset"};
constexpr Failure kWasReset{Reset, "the GPU was reset, and the contents of its memory are lost"};
constexpr Failure kOutOfTime{
    OutOfTime,
    "a work-group has run for longer than R600CL_GROUP_SECONDS allows (by default 60 s); look for "
    "an endless loop, or a wait that nothing ends"};
constexpr Failure kAbandoned{Fault, "the GPU abandoned a submission"};

}  // namespace

void Submitter::retire() noexcept {
  while (!in_flight_.empty()) {
    Submission& oldest = in_flight_.front();
    const bool complete = oldest.batch->is_complete();
    if (!complete && !oldest.has_ended) return;
    if (!oldest.follows_failure) {
      if (const std::optional<Failure> failure = check_completion(oldest)) {
        fail_in_flight(*failure);
      } else {
        oldest.batch->deliver();
        done_ = oldest.last_ticket;
        if (oldest.needs_review) review(*oldest.batch);
      }
    }
    oldest.batch->clear();
    // The GPU might yet write to the staging buffer of one that did not complete.
    if (complete && spare_batches_.size() < kMaxInFlight) {
      spare_batches_.push_back(std::move(oldest.batch));
    }
    in_flight_.erase(in_flight_.begin());
  }
}

// The launch whose slice has ended is still the first of the backlog.
void Submitter::review(const Batch& batch) noexcept {
  Job& job = backlog_.front();
  Launch& launch = *std::get_if<Launch>(&job.task);
  job.awaits_review = false;
  const TimeSlicer::Outcome outcome = launch.slicer->review(launch, batch);
  if (outcome == TimeSlicer::Outcome::OutOfTime) fail_with_dependents(kOutOfTime);
  if (outcome == TimeSlicer::Outcome::Finished && launch.go_to_next_part()) return;
  if (outcome != TimeSlicer::Outcome::Unfinished && !failing_) done_ = job.ticket;
}

// Nothing behind the first job has been sent, so all that does not need its results can go on.
void Submitter::fail_with_dependents(const Failure& failure) noexcept {
  try {
    failures_.reserve(backlog_.size() + 1);
  } catch (const std::bad_alloc&) {
    failing_ = failure;
    return;
  }
  const u64 first = backlog_.front().ticket;
  const auto is_spoilt = [&](Ticket input) {
    return input.number >= first && failures_.find(input.number);
  };
  for (Job& job : backlog_) {
    if (job.ticket != first && std::ranges::none_of(job.inputs, is_spoilt)) continue;
    job.task = MarkerCommand{};
    job.timing = nullptr;
    failures_.add(job.ticket, job.ticket, failure);
  }
  has_failed_ = true;
  if (!damage_) damage_ = Damage{.failure = failure, .first_failed = {first}};
}

// Waiting for a killed submission succeeds, and later ones run on whatever is left of VRAM. Only
// the completion word and the count of resets tell.
std::optional<Failure> Submitter::check_completion(const Submission& submission) noexcept {
  const bool complete = submission.batch->is_complete();
  if (complete && !(uses_vram_ && submission.batch->reads_back())) return std::nullopt;
  if (!complete && submission.error) return submission.error;
  try {
    if (gpu_.count_resets() != *resets_) return complete ? kWasReset : kHung;
  } catch (const GpuError& error) {
    return error.failure();
  }
  return complete ? std::nullopt : std::optional(kAbandoned);
}

void Submitter::fail_in_flight(const Failure& failure) noexcept {
  failing_ = failure;
  for (Submission& submission : in_flight_) submission.follows_failure = true;
}

// Fails every pending task. It waits until nothing is in flight, as one of those might hang too,
// and spoil work that comes later.
void Submitter::apply_failure() noexcept {
  const Failure failure = *std::exchange(failing_, std::nullopt);
  const u32 resets_before = *resets_;
  try {
    resets_ = gpu_.count_resets();
  } catch (const GpuError&) {
    // A reset that goes unseen here is seen before any data reaches the host.
    resets_ = std::max(resets_before, gpu_.recent_resets());
  }
  if (!damage_) damage_ = Damage{.failure = failure, .first_failed = {done_ + 1}};
  damage_->vram_lost = damage_->vram_lost || (uses_vram_ && *resets_ != resets_before);

  backlog_.clear();
  open_ = {};
  if (done_ < pushed_) {
    failures_.add(done_ + 1, pushed_, failure);
    has_failed_ = true;
    done_ = pushed_;
  }
}

std::optional<Damage> Submitter::take_damage() noexcept {
  const Lock lock(mutex_);
  // Someone else's hang may have cost us our code, and the GPU should not run what is left of it.
  if (uses_vram_ && resets_ && !failing_ && gpu_.recent_resets() > *resets_) {
    fail_in_flight(kWasReset);
    advance();
  }
  return std::exchange(damage_, std::nullopt);
}

void Submitter::throw_if_damaged() const {
  const Lock lock(mutex_);
  if (damage_) throw GpuError(damage_->failure);
}

bool Submitter::fails(Ticket ticket) const noexcept {
  const Lock lock(mutex_);
  return failures_.find(ticket.number).has_value();
}

}  // namespace r600cl::runtime
