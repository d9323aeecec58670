#include "winsys/clock.h"

#include <ctime>

#include "winsys/device.h"

namespace r600cl::winsys {
namespace {

constexpr u64 kSecondNs = 1'000'000'000;

// Unlike the steady clock, this runs on in a suspend.
u64 host_ns() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return static_cast<u64>(now.tv_sec) * kSecondNs + static_cast<u64>(now.tv_nsec);
}

}  // namespace

u64 Clock::now_ns() {
  const std::lock_guard lock(mutex_);
  read();
  return origin_ns_ + device_.nanoseconds(ticks_);
}

u64 Clock::time_of(u64 ticks) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    // No card loses and regains its power within a second.
    if (ticks > ticks_ || host_ns() - read_at_ns_ > kSecondNs) read();
  } catch (const DrmError&) {
    return origin_ns_ + device_.nanoseconds(ticks);
  }
  // A value that the counter has not reached is from before it started again.
  return (ticks > ticks_ ? previous_origin_ns_ : origin_ns_) + device_.nanoseconds(ticks);
}

void Clock::read() {
  const u64 ticks = device_.timestamp();
  const u64 now = host_ns();
  if (ticks < ticks_) {
    previous_origin_ns_ = origin_ns_;
    origin_ns_ += device_.nanoseconds(ticks_) + (now - read_at_ns_);
  }
  ticks_ = ticks;
  read_at_ns_ = now;
}

}  // namespace r600cl::winsys
