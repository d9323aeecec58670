// The happens-before order that atomics set up between the wavefronts of a work-group, as vector
// clocks. What one wavefront did before an atomic does not race with what another does after it has
// received the result of a later one. That is how a lock hands data on.
#pragma once

#include <array>

#include "simulator/shader/units/launch.h"

namespace r600cl::sim {

// Times are those of any counter that rises with each access.
class AtomicOrder {
 public:
  void clear() {
    if (std::exchange(is_used_, false)) *this = {};
  }

  void release(u32 wavefront, u32 now) {
    released_[wavefront] = now;
    is_used_ = true;
  }
  void acquire(u32 wavefront) { acquired_[wavefront] = released_; }

  bool precedes(u32 earlier_wavefront, u32 time, u32 wavefront) const {
    return time < acquired_[wavefront][earlier_wavefront];
  }

 private:
  using Times = std::array<u32, kMaxWavefronts>;

  Times released_{};
  std::array<Times, kMaxWavefronts> acquired_{};
  bool is_used_ = false;
};

}  // namespace r600cl::sim
