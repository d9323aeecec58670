// The card's time in nanoseconds, which never falls.
//
// Its counter is not saved when the card loses power: in a suspend, or when a laptop switches its
// second GPU off after five idle seconds. A counter that has fallen is taken to have started again,
// and the time goes on from where the host's clock says that it would be.
#pragma once

#include <mutex>

#include "support/types.h"

namespace r600cl::winsys {

class Device;

// Thread-safe.
class Clock {
 public:
  explicit Clock(const Device& device) : device_(device) {}

  // One ioctl; throws DrmError.
  u64 now_ns();

  // When the GPU wrote this value of its counter. It may take one ioctl.
  u64 time_of(u64 ticks) noexcept;

 private:
  void read();

  const Device& device_;
  std::mutex mutex_;
  u64 ticks_ = 0;               // at the last reading
  u64 read_at_ns_ = 0;          // by the host's clock
  u64 origin_ns_ = 0;           // when the counter last started
  u64 previous_origin_ns_ = 0;  // and before that
};

}  // namespace r600cl::winsys
