#include "simulator/shader/thread_pool.h"

#include <system_error>

#include "support/threads.h"

namespace r600cl::sim {

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  invited_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::invite(u32 count, Job job) {
  try {
    threads_.reserve(count);
    while (threads_.size() < count)
      threads_.push_back(start_thread("r600cl-shader", [this] { serve(); }));
  } catch (const std::system_error&) {
    count = threads_.size();  // the job only takes longer
  }
  {
    const std::scoped_lock lock(mutex_);
    job_ = std::move(job);
    places_ = count;
    arrived_ = 0;
  }
  invited_.notify_all();
}

void ThreadPool::dismiss() {
  std::unique_lock lock(mutex_);
  places_ = 0;
  left_.wait(lock, [&] { return working_ == 0; });
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    invited_.wait(lock, [&] { return closing_ || arrived_ < places_; });
    if (closing_) return;
    const u32 number = ++arrived_;
    ++working_;
    lock.unlock();
    job_(number);
    lock.lock();
    if (--working_ == 0) left_.notify_one();
  }
}

}  // namespace r600cl::sim
