// The queue between Linux and the chip: fences, hangs and resets.
//
// Submissions run in order on a thread that starts with the first. After a hang nothing moves until
// some call begins to wait for a fence; one that was waiting already sleeps on. That call resets
// the card and gives EAGAIN; VRAM is then lost, the killed submission's fence has signalled as if
// all were well, and those behind it run.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "simulator/drm/memory_manager.h"
#include "simulator/processor/command_processor.h"

namespace r600cl::sim {

// All programs' queued command buffers share a pool of this size.
inline constexpr size_t kCommandPoolWords = 1 * kMiB / sizeof(u32);

struct Job {
  Submission submission;
  std::vector<ListedObject> objects;  // keeps them alive
};

// Any thread may call. Results are 0 or -errno.
class Ring {
 public:
  Ring(const hw::Chip& chip, const Options& options, MemoryManager& memory)
      : chip_(chip), options_(options), memory_(memory) {}
  ~Ring();  // abandons what is queued

  // Blocks while the pool is full. With shaders skipped, the job has ended when this returns.
  int submit(Job job);

  bool has_signalled(u64 fence) const { return signalled_.load() >= fence; }
  int wait(u64 fence);

  u32 reset_count() const { return reset_count_; }
  const Clock& clock() const { return clock_; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void work();
  void retire_front();
  int reset();

  const hw::Chip& chip_;
  const Options& options_;
  MemoryManager& memory_;
  Clock clock_;
  std::unique_ptr<CommandProcessor> processor_;

  std::mutex mutex_;
  std::condition_variable can_run_;
  std::condition_variable progressed_;
  std::deque<Job> queue_;  // the front one is running, or hangs
  size_t queued_words_ = 0;
  u64 last_fence_ = 0;
  bool hung_ = false;
  std::atomic<u64> signalled_ = 0;
  std::atomic<u32> reset_count_ = 0;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace r600cl::sim
