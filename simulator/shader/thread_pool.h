// Threads that join in a job that another thread has begun.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "support/types.h"

namespace r600cl::sim {

class ThreadPool {
 public:
  // Called with a number from 1 up that no other thread has. It must not throw.
  using Job = std::function<void(u32 thread)>;

  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // Lets up to `count` threads run the job. The job must not depend on any of them coming.
  void invite(u32 count, Job job);
  // Withdraws the invitation, and waits for those that came.
  void dismiss();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable invited_;
  std::condition_variable left_;
  Job job_;
  u32 places_ = 0;
  u32 arrived_ = 0;
  u32 working_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace r600cl::sim
