#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "support/types.h"

namespace r600cl::sim::pci {

// Counters in memory, by which one ring waits for another.
class Semaphores {
 public:
  void signal(std::atomic_ref<u32> counter) {
    const std::lock_guard lock(mutex_);
    ++counter;
    signalled_.notify_all();
  }

  // Setting `cancel` ends the wait soon.
  void wait(std::atomic_ref<u32> counter, const std::atomic<bool>& cancel) {
    std::unique_lock lock(mutex_);
    while (counter == 0) {
      if (cancel) return;
      signalled_.wait_for(lock, std::chrono::milliseconds(20));
    }
    --counter;
  }

 private:
  std::mutex mutex_;
  std::condition_variable signalled_;
};

}  // namespace r600cl::sim::pci
