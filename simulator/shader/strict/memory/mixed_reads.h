// Finds cache lines that a dispatch reads through a cached resource, and from which it also reads
// its own stores back through an uncached one. Wavefronts share an L1 and run in any order, so it
// does not matter which read comes first here.
#pragma once

#include <unordered_map>

#include "simulator/shader/strict/memory/ranges.h"
#include "simulator/shader/units/launch.h"

namespace r600cl::sim {

class MixedReads {
 public:
  // Whether the launch has a cached and an uncached resource over the same memory.
  static bool are_possible(const Launch& launch);

  // Of the byte at `offset` in the fetch's resource. Throws a Fault.
  void note(const Launch& launch, const BufferFetch& fetch, u64 offset, u32 item) {
    const Line line{address_of(fetch.memory.data()) + round_down<u64>(offset, hw::kLineBytes),
                    fetch.uncached};
    if (std::exchange(latest_, line) != line) add(launch, line, offset, item);
  }

 private:
  using Line = std::pair<uintptr_t, bool>;  // its address, and whether the read is uncached

  void add(const Launch& launch, Line line, u64 offset, u32 item);

  std::unordered_map<uintptr_t, bool> lines_;
  Line latest_;  // neighbouring lanes mostly share it
};

}  // namespace r600cl::sim
