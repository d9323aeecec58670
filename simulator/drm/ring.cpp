#include "simulator/drm/ring.h"

#include <algorithm>
#include <cerrno>

#include "support/threads.h"

namespace r600cl::sim {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr std::chrono::seconds kWaitLimit{30};

// A wait in Linux sleeps for 30 s, three times the default lockup time-out. The ratio is kept, so
// that a test that shortens the time-out shortens the wait too.
constexpr double kSleepPerLockup = 3;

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
  if (!thread_.joinable()) thread_ = start_thread("r600cl-card", [this] { work(); });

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
  const auto is_done = [&] { return has_signalled(fence); };
  if (hung_ && !is_done()) return reset();
  progressed_.wait_for(lock, kWaitLimit, [&] { return is_done() || hung_; });
  if (hung_) {
    const Milliseconds sleep(kSleepPerLockup * options_.lockup_ms);
    progressed_.wait_for(lock, std::min<Milliseconds>(sleep, kWaitLimit), is_done);
  }
  return is_done() ? 0 : -EBUSY;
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
