// Has Linux reset a hung card as soon as it has declared the lockup.
//
// Only a call that waits for the GPU resets it, and only one that begins after the declaration: a
// wait that is asleep by then sleeps on, for the rest of its 30 seconds. It takes no time-out, and
// we may send no signal. So while a wait lasts, the same wait is issued again now and then from
// other threads.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace r600cl::winsys {

// Thread-safe. Its own thread starts with the first wait.
class LockupWatch {
 public:
  LockupWatch() = default;
  LockupWatch(const LockupWatch&) = delete;
  LockupWatch& operator=(const LockupWatch&) = delete;
  ~LockupWatch();

  // Gives what `wait` gives on this thread. All calls of it must end when one does.
  int during(const std::function<int()>& wait) noexcept;

 private:
  using Time = std::chrono::steady_clock::time_point;

  struct Wait {
    const std::function<int()>& function;
    Time began;
    Time last_repeated;
    std::vector<std::thread> repeats;
  };

  void add(Wait& wait) noexcept;
  void watch() noexcept;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Wait*> waits_;
  bool is_asleep_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace r600cl::winsys
