// Taking tasks, and waiting for them.
#include "runtime/gpu/submit/submitter.h"

#include <algorithm>

#include "runtime/gpu/submit/batch.h"
#include "support/threads.h"

namespace r600cl::runtime {
namespace {

// An idle GPU is given a batch as soon as that is worth an ioctl.
constexpr u64 kWorthSendingNs = 4'000'000;

constexpr size_t kMaxBacklog = 16384;
constexpr int kWaitAttempts = 3;

}  // namespace

Submitter::Submitter(const Gpu& gpu) : gpu_(gpu), uses_vram_(!gpu.facts().chip->is_apu) {
  in_flight_.reserve(kMaxInFlight);
  spare_batches_.reserve(kMaxInFlight);
}

Submitter::~Submitter() { shut_down(); }

Ticket Submitter::push(Task&& task, Interval* timing, std::span<const Ticket> inputs) {
  Lock lock(mutex_);
  while (backlog_.size() >= kMaxBacklog) {
    wait_for_oldest(lock);
    advance();
  }
  if (damage_) throw GpuError(damage_->failure);
  if (!resets_) resets_ = gpu_.count_resets();
  failures_.reserve(1);
  // Only a task that waits in the backlog can be behind a launch that fails alone.
  if (backlog_.empty()) inputs = {};
  backlog_.emplace_back(std::move(task), pushed_ + 1, timing,
                        std::vector(inputs.begin(), inputs.end()));
  const Ticket ticket{++pushed_};
  advance();
  return ticket;
}

void Submitter::flush() noexcept {
  Lock lock(mutex_);
  flushed_ = pushed_;
  advance();
  wake_thread(lock);
}

Progress Submitter::poll(Ticket ticket) noexcept {
  if (ticket.number > done_) {
    Lock lock(mutex_);
    flushed_ = std::max(flushed_, ticket.number);
    polled_ = std::max(polled_, ticket.number);
    advance();
    wake_thread(lock);
  }
  return peek(ticket);
}

Progress Submitter::peek(Ticket ticket) const noexcept {
  if (ticket.number > done_) return {};
  if (!has_failed_) return {.done = true};
  const Lock lock(mutex_);
  return {.done = true, .failure = failures_.find(ticket.number)};
}

std::optional<Failure> Submitter::wait(Ticket ticket) noexcept {
  Lock lock(mutex_);
  wait_locked(lock, ticket.number);
  return failures_.find(ticket.number);
}

bool Submitter::is_idle() const noexcept {
  const Lock lock(mutex_);
  return done_ == pushed_ && !stopping_ && !damage_;
}

void Submitter::drain() noexcept {
  Lock lock(mutex_);
  wait_locked(lock, pushed_);
}

void Submitter::shut_down() noexcept {
  Lock lock(mutex_);
  wait_locked(lock, pushed_);
  stopping_ = true;
  spare_batches_.clear();
  lock.unlock();
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

// Does all that can be done without blocking. Afterwards, a flushed task that is not done is in
// flight, or waits for something that is.
void Submitter::advance() noexcept {
  retire();
  while (!backlog_.empty() && record(backlog_.front())) backlog_.pop_front();
  if (open_.batch && !failing_) {
    const u64 first = 1 + last_sent();
    if (first <= flushed_ ||
        (in_flight_.empty() && open_.batch->worst_case_ns() >= kWorthSendingNs)) {
      send();
    }
  }
  if (failing_ && in_flight_.empty()) apply_failure();
}

void Submitter::wait_locked(Lock& lock, u64 ticket) noexcept {
  flushed_ = std::max(flushed_, ticket);
  while (done_ < ticket) {
    advance();
    if (done_ < ticket) wait_for_oldest(lock);
  }
}

void Submitter::wait_for_oldest(Lock& lock) noexcept {
  if (in_flight_.empty()) return;
  const std::shared_ptr<Batch> batch = in_flight_.front().batch;
  lock.unlock();
  std::optional<Failure> error;
  for (int attempt = 0; attempt < kWaitAttempts && (attempt == 0 || error); ++attempt) {
    try {
      batch->wait();
      error.reset();
    } catch (const winsys::DrmError& refusal) {
      error = Failure{Failure::Kind::Refused, refusal.what(), refusal.error_number()};
    }
  }
  lock.lock();
  if (!in_flight_.empty() && in_flight_.front().batch == batch) {
    in_flight_.front().has_ended = true;
    in_flight_.front().error = error;
  }
}

// Only a blocking wait makes Linux reset a hung GPU, so polling needs the thread too.
bool Submitter::needs_thread() const noexcept {
  return done_ < polled_ || (!backlog_.empty() && backlog_.front().ticket <= flushed_);
}

void Submitter::wake_thread(Lock& lock) noexcept {
  if (!needs_thread()) return;
  if (thread_.joinable()) {
    wake_.notify_one();
    return;
  }
  try {
    thread_ = start_thread("r600cl-gpu", [this] { run_thread(); });
  } catch (const std::exception&) {
    wait_locked(lock, flushed_);
  }
}

void Submitter::run_thread() noexcept {
  Lock lock(mutex_);
  for (;;) {
    wake_.wait(lock, [&] { return stopping_ || needs_thread(); });
    if (stopping_) return;
    wait_for_oldest(lock);
    advance();
  }
}

}  // namespace r600cl::runtime
