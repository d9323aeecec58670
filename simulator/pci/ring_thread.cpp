#include "simulator/pci/ring_thread.h"

#include "support/threads.h"

namespace r600cl::sim::pci {

RingThread::RingThread(const Options& options, std::function<bool()> has_work,
                       std::function<void()> step)
    : options_(options),
      has_work_(std::move(has_work)),
      step_(std::move(step)),
      thread_(start_thread("r600cl-ring", [this] { run(); })) {}

RingThread::~RingThread() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = cancelled_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void RingThread::wake() {
  std::unique_lock lock(mutex_);
  changed_.notify_all();
  changed_.wait(lock,
                [&] { return state_ == State::Slow || (state_ == State::Idle && !can_step()); });
}

void RingThread::reset() {
  std::unique_lock lock(mutex_);
  cancelled_ = true;
  changed_.wait(lock, [&] { return state_ == State::Idle; });
  hung_ = cancelled_ = false;
}

void RingThread::release_bus() {
  const std::lock_guard lock(mutex_);
  state_ = State::Slow;
  changed_.notify_all();
}

void RingThread::run() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    if (!can_step()) {
      state_ = State::Idle;
      changed_.notify_all();
      changed_.wait(lock);
      continue;
    }
    state_ = State::Quick;
    lock.unlock();
    try {
      step_();
    } catch (const std::exception& fault) {
      options_.report(fmt::format("a ring of the simulated card hangs: {}", fault.what()));
      hang();
    }
    lock.lock();
  }
}

}  // namespace r600cl::sim::pci
