// The stores that one wavefront has issued and that have not yet reached memory. They do so as late
// as they may, in the order of their issue.
#pragma once

#include <vector>

#include "simulator/shader/units/store.h"

namespace r600cl::sim {

class HeldStores {
 public:
  void clear() { count_ = 0; }

  // Copies the store's registers. Numbers rise from one call to the next.
  void hold(const Launch& launch, u32 number, const Store& store);
  void carry_out_through(const Launch& launch, u32 number);
  void carry_out_all(const Launch& launch) { carry_out_through(launch, ~0U); }

 private:
  struct Held {
    u32 number;
    const StoreStep* step;
    LaneMask lanes;
    std::array<Row, kCoordinates> index;
    std::array<Row, hw::kChannels> data;
  };

  void carry_out_oldest(const Launch& launch);

  std::vector<Held> ring_;
  size_t first_ = 0;
  size_t count_ = 0;
};

}  // namespace r600cl::sim
