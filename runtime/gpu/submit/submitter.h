// The submission queue. It runs tasks on the GPU in order: packs them into batches, sends those,
// and finds out how they ended. Each caller does the work that has become possible; a thread of its
// own starts only when work must go on without further calls. Thread-safe.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <variant>
#include <vector>

#include "runtime/gpu/engine.h"
#include "runtime/gpu/launch/launch.h"
#include "runtime/gpu/submit/failure_log.h"
#include "runtime/gpu/submit/transfer.h"

namespace r600cl::runtime {

using Task = std::variant<MarkerCommand, Transfer, Launch>;

// What a failure did to memory.
struct Damage {
  Failure failure;
  Ticket first_failed;  // a failed task may have run in part, or not at all
  bool vram_lost = false;
};

class Submitter {
 public:
  explicit Submitter(const Gpu& gpu);
  Submitter(const Submitter&) = delete;
  Submitter& operator=(const Submitter&) = delete;
  ~Submitter();

  // After a failure this throws it, until the damage has been taken: a task that was prepared in
  // ignorance of the damage could read lost memory.
  // `inputs` are the tasks that last wrote what this one needs.
  Ticket push(Task&& task, Interval* timing = nullptr, std::span<const Ticket> inputs = {});
  std::optional<Damage> take_damage() noexcept;
  void throw_if_damaged() const;
  // Also true of a task that is not done yet, but is known to fail.
  bool fails(Ticket ticket) const noexcept;

  // As in Engine.
  void flush() noexcept;
  Progress poll(Ticket ticket) noexcept;
  Progress peek(Ticket ticket) const noexcept;
  std::optional<Failure> wait(Ticket ticket) noexcept;

  // Whether a task would be taken, and all earlier ones are known to be done.
  bool is_idle() const noexcept;

  // Waits for all tasks.
  void drain() noexcept;

  // Drains, ends the thread and frees the batches. No task may follow.
  void shut_down() noexcept;

 private:
  using Lock = std::unique_lock<std::mutex>;

  // Enough to keep the GPU busy. More would only make other programs wait behind us.
  static constexpr size_t kMaxInFlight = 8;
  static constexpr u64 kMaxFullBatchesInFlight = 2;

  struct Job {
    Task task;
    u64 ticket = 0;
    Interval* timing = nullptr;
    std::vector<Ticket> inputs;
    bool has_started = false;
    bool awaits_review = false;  // a time slice of it is in flight, and nothing may follow yet
  };

  struct Submission {
    std::shared_ptr<Batch> batch;  // shared with the threads that wait for it
    u64 last_ticket = 0;           // done when this is
    bool has_ended = false;        // Linux says so, or cannot say
    bool follows_failure = false;  // so its results do not count
    bool needs_review = false;     // it ends with a time slice
    std::optional<Failure> error;
  };

  u64 last_sent() const {
    return in_flight_.empty() ? done_.load() : in_flight_.back().last_ticket;
  }
  void advance() noexcept;

  // recording.cpp
  bool record(Job& job) noexcept;
  bool record_part(Job& job) noexcept;
  void mark_recorded(u64 ticket) noexcept;
  bool open_batch() noexcept;
  void send() noexcept;

  // retirement.cpp
  void retire() noexcept;
  void review(const Batch& batch) noexcept;
  std::optional<Failure> check_completion(const Submission& submission) noexcept;
  void fail_in_flight(const Failure& failure) noexcept;
  void fail_with_dependents(const Failure& failure) noexcept;
  void apply_failure() noexcept;

  void wait_locked(Lock& lock, u64 ticket) noexcept;
  void wait_for_oldest(Lock& lock) noexcept;
  bool needs_thread() const noexcept;
  void wake_thread(Lock& lock) noexcept;
  void run_thread() noexcept;

  const Gpu& gpu_;
  const bool uses_vram_;
  mutable std::mutex mutex_;

  // A task passes through these in turn.
  std::deque<Job> backlog_;
  Submission open_;
  std::vector<Submission> in_flight_;

  std::vector<std::shared_ptr<Batch>> spare_batches_;
  u64 batches_begun_ = 0;

  u64 pushed_ = 0;   // the last ticket given out,
  u64 flushed_ = 0;  // the last that must reach the GPU without further calls,
  u64 polled_ = 0;   // the last that must become done without further calls
  std::atomic<u64> done_ = 0;

  std::optional<u32> resets_;       // as many as have been accounted for
  std::optional<Failure> failing_;  // takes effect when nothing is in flight any more
  std::optional<Damage> damage_;
  FailureLog failures_;
  std::atomic<bool> has_failed_ = false;

  std::thread thread_;
  std::condition_variable wake_;
  bool stopping_ = false;
};

}  // namespace r600cl::runtime
