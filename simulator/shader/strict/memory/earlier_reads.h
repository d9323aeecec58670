// What a work-group's first fetches since its last barrier have read. With these a race is found
// even where the store comes second.
#pragma once

#include <optional>
#include <vector>

#include "simulator/shader/strict/memory/atomic_order.h"
#include "simulator/shader/strict/memory/ranges.h"

namespace r600cl::sim {

class EarlierReads {
 public:
  void clear();
  // `time` is that of the AtomicOrder.
  void note(u32 wavefront, u32 time, const BufferFetch& fetch, const u32* indices, LaneMask lanes);

  bool has_other_than(u32 wavefront) const { return (wavefronts_ & ~(1U << wavefront)) != 0; }
  // A wavefront whose read races with this one's store to `target`.
  std::optional<u32> racing_with(u32 wavefront, ConstMemory target, const AtomicOrder& order);

 private:
  struct Read {  // of one lane
    uintptr_t start;
    u16 bytes;
    u16 wavefront;
    u32 time;
  };

  void sort();

  std::vector<Read> reads_;
  size_t sorted_ = 0;  // so many of the first are in the order of their starts
  u32 most_bytes_ = 0;
  u32 fetches_ = 0;
  u32 wavefronts_ = 0;  // a bit for each
};

}  // namespace r600cl::sim
