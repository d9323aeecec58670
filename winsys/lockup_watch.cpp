#include "winsys/lockup_watch.h"

#include "support/threads.h"

namespace r600cl::winsys {
namespace {

constexpr std::chrono::milliseconds kTick{250};

// A wait is repeated whenever it has grown by a second and by this fraction of its length, so that
// the threads are few however long it lasts.
constexpr std::chrono::seconds kLeastPause{1};
constexpr int kGrowthDivisor = 8;

}  // namespace

LockupWatch::~LockupWatch() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

int LockupWatch::during(const std::function<int()>& wait) noexcept {
  const Time now = std::chrono::steady_clock::now();
  Wait record{.function = wait, .began = now, .last_repeated = now};
  add(record);
  const int result = wait();
  {
    const std::lock_guard lock(mutex_);
    std::erase(waits_, &record);
  }
  for (std::thread& repeat : record.repeats) repeat.join();
  return result;
}

void LockupWatch::add(Wait& wait) noexcept try {
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = start_thread("r600cl-lockup", [this] { watch(); });
  waits_.push_back(&wait);
  if (is_asleep_) wake_.notify_one();
} catch (const std::exception&) {
  return;  // without a thread or memory to spare, the reset only comes later
}

// It ticks while there are waits, so that a short one does not cost a wake-up.
void LockupWatch::watch() noexcept {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    is_asleep_ = waits_.empty();
    if (is_asleep_) wake_.wait(lock);
    is_asleep_ = false;
    wake_.wait_for(lock, kTick, [&] { return closing_; });

    const Time now = std::chrono::steady_clock::now();
    for (Wait* wait : waits_) {
      const auto pause = now - wait->last_repeated;
      if (pause < kLeastPause || pause < (now - wait->began) / kGrowthDivisor) continue;
      try {
        wait->repeats.reserve(wait->repeats.size() + 1);
        wait->repeats.push_back(start_thread("r600cl-wait", wait->function));
        wait->last_repeated = now;
      } catch (const std::exception&) {
        break;  // until the next tick
      }
    }
  }
}

}  // namespace r600cl::winsys
