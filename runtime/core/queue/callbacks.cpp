#include "runtime/core/queue/callbacks.h"

#include <chrono>

#include "support/log.h"

namespace r600cl::runtime {
namespace {

constexpr std::chrono::milliseconds kMaxWait(500);

}  // namespace

CallbackList Callbacks::prepare(std::function<void()> run) {
  CallbackList list;
  list.push_back({.run = std::move(run)});
  const std::lock_guard lock(mutex_);
  if (!thread_.started()) {
    thread_.start("r600cl-callback", [self = shared_from_this()] { self->serve(); });
  }
  return list;
}

void Callbacks::post(CallbackList& callbacks, Object& subject) noexcept {
  if (callbacks.empty()) return;
  for (Callback& callback : callbacks) callback.subject = Ref(subject);
  const std::lock_guard lock(mutex_);
  posted_count_ += callbacks.size();
  due_.splice(due_.end(), callbacks);
  posted_.notify_one();
}

void Callbacks::wait_for_due() noexcept {
  const u64 due = posted_count_;
  if (ran_count_ >= due) return;
  std::unique_lock lock(mutex_);
  if (!waits_for_due_ || thread_.is_current()) return;
  if (!ran_.wait_for(lock, kMaxWait, [&] { return ran_count_ >= due; })) waits_for_due_ = false;
}

void Callbacks::close() noexcept {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  posted_.notify_one();
  thread_.finish();
}

void Callbacks::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [&] { return closing_ || !due_.empty(); });
    if (due_.empty()) return;
    CallbackList next;
    next.splice(next.end(), due_, due_.begin());
    lock.unlock();
    try {
      next.front().run();
    } catch (const std::exception&) {
      log_message("a callback of the application threw an exception, which was dropped");
    }
    next.clear();  // may destroy the context
    lock.lock();
    ++ran_count_;
    ran_.notify_all();
  }
}

}  // namespace r600cl::runtime
