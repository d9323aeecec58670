#include "compiler/client/worker_pool.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include <pthread.h>

#include "support/installation.h"
#include "support/log.h"

namespace r600cl::compiler {
namespace {

// More builds at once than this would only cost memory.
size_t most_workers() { return std::max(8U, 2 * std::thread::hardware_concurrency()); }
size_t most_idle_workers() { return std::max(2U, std::thread::hardware_concurrency() / 2); }

class Pool {
 public:
  // Never destroyed: the application may build from its own exit handlers.
  static Pool& instance() {
    alignas(Pool) static std::array<std::byte, sizeof(Pool)> storage;
    static Pool* const kPool = new (storage.data()) Pool;
    return *kPool;
  }

  Reply build(const Request& request) {
    // A worker that died while idle or starting says nothing about this build. Two new ones do.
    for (int started = 0;;) {
      const Lease lease(*this);
      if (!lease.worker->is_ready()) ++started;
      Reply reply = lease.worker->build(request, log_listing);
      if (reply.kind != Reply::Kind::Unanswered || started == 2) return reply;
    }
  }

 private:
  using Workers = std::list<Worker>;

  struct Lease {
    explicit Lease(Pool& from) : pool(from), worker(from.take()) {}
    Lease(const Lease&) = delete;
    ~Lease() { pool.give_back(worker); }

    Pool& pool;
    Workers::iterator worker;
  };

  Pool() {
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] { instance().forget_after_fork(); });
    std::atexit([] { instance().stop_idle(); });
  }

  // A worker is started and stopped under the lock, so that a fork sees all our descriptors.
  Workers::iterator take() {
    std::unique_lock lock(mutex_);
    room_.wait(lock, [&] { return busy_.size() < most_workers_; });
    if (idle_.empty()) idle_.emplace_front(private_directory() + "/r600cl-compiler");
    busy_.splice(busy_.begin(), idle_, idle_.begin());
    return busy_.begin();
  }

  void give_back(Workers::iterator worker) {
    const std::lock_guard lock(mutex_);
    if (worker->is_ready() && idle_.size() < most_idle_) {
      idle_.splice(idle_.begin(), busy_, worker);
    } else {
      busy_.erase(worker);
    }
    room_.notify_all();
  }

  void stop_idle() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
    most_idle_ = 0;
  }

  // The threads that used the workers, or waited for one, do not exist in the child.
  void forget_after_fork() {
    idle_.splice(idle_.begin(), busy_);
    for (Worker& worker : idle_) worker.disown();
    idle_.clear();
    new (&room_) std::condition_variable;
    mutex_.unlock();
  }

  const size_t most_workers_ = most_workers();
  size_t most_idle_ = most_idle_workers();
  std::mutex mutex_;
  std::condition_variable room_;
  Workers idle_;  // the most recently used first
  Workers busy_;
};

}  // namespace

Reply build_in_worker(const Request& request) { return Pool::instance().build(request); }

}  // namespace r600cl::compiler
