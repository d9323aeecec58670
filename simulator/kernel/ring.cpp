#include "simulator/kernel/ring.h"

#include <cerrno>
#include <csignal>

#include <pthread.h>

namespace r600cl::sim {
namespace {

constexpr std::chrono::seconds kWaitLimit{30};

// A thread inherits this mask, so the application's handlers never run on ours.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

Ring::~Ring() {
  {
    const Lock lock(mutex_);
    closing_ = true;
  }
  can_run_.notify_one();
  if (thread_.joinable()) thread_.join();
}

int Ring::submit(Job job) {
  Lock lock(mutex_);
  if (!processor_)
    processor_ = std::make_unique<CommandProcessor>(chip_, options_, clock_, closing_);
  if (options_.skip_shaders) {
    processor_->run(job.submission);
    return 0;
  }

  const size_t words = job.submission.words.size();
  const auto has_room = [&] { return queued_words_ + words <= kCommandPoolWords; };
  progressed_.wait(lock, [&] { return has_room() || hung_; });
  if (!has_room()) return reset();
  if (!thread_.joinable()) start_thread();

  const Job& queued = queue_.emplace_back(std::move(job));
  queued_words_ += words;
  ++last_fence_;
  for (const ListedObject& listed : queued.objects) listed.object->last_fence = last_fence_;
  lock.unlock();
  can_run_.notify_one();
  return 0;
}

int Ring::wait(u64 fence) {
  if (has_signalled(fence)) return 0;
  Lock lock(mutex_);
  progressed_.wait_for(lock, kWaitLimit, [&] { return has_signalled(fence) || hung_; });
  if (has_signalled(fence)) return 0;
  return hung_ ? reset() : -EBUSY;
}

void Ring::start_thread() {
  const SignalsBlocked blocked;
  thread_ = std::thread(&Ring::work, this);
  pthread_setname_np(thread_.native_handle(), "r600cl-card");
}

void Ring::work() {
  Lock lock(mutex_);
  while (true) {
    can_run_.wait(lock, [&] { return closing_ || (!queue_.empty() && !hung_); });
    if (closing_) return;
    const Submission& submission = queue_.front().submission;
    lock.unlock();
    const Ending ending = processor_->run(submission);
    lock.lock();
    if (ending == Ending::Hung) {
      hung_ = true;
      progressed_.notify_all();
    } else {
      retire_front();
    }
  }
}

void Ring::retire_front() {
  queued_words_ -= queue_.front().submission.words.size();
  queue_.pop_front();
  ++signalled_;
  progressed_.notify_all();
}

int Ring::reset() {
  ++reset_count_;
  processor_->reset();
  memory_.spoil_vram();
  hung_ = false;
  retire_front();
  can_run_.notify_one();
  return -EAGAIN;
}

}  // namespace r600cl::sim
