// Finds LDS bytes that one wavefront writes and another reads with no barrier or lock between.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simulator/shader/state/lanes.h"
#include "simulator/shader/strict/memory/atomic_order.h"

namespace r600cl::sim {

struct LdsAccess {
  u32 wavefront;
  const u32* addresses;  // in range
  LaneMask lanes;
  u32 bytes;
};

class LdsRaces {
 public:
  void start_work_group(u32 dwords, bool remember_reads);
  void pass_barrier();
  void note_atomic(u32 wavefront, bool has_result);

  // Each says what races, if anything does.
  std::optional<std::string> read(const LdsAccess& access);
  std::optional<std::string> write(const LdsAccess& access);

 private:
  // For each dword, the last wavefront to use it in one way, and which of its bytes.
  struct Marks {
    struct Mark {
      u16 interval = 0;
      u8 wavefront = 0;
      u8 bytes = 0;
      u32 time = 0;
    };
    std::vector<Mark> dwords;
    u32 wavefronts = 0;  // a bit for each that has left a mark in this interval
  };

  void mark(Marks& marks, const LdsAccess& access) const;
  std::optional<std::string> find_other(const Marks& marks, const LdsAccess& access,
                                        const char* did) const;

  Marks writes_;
  Marks reads_;
  AtomicOrder order_;
  u32 atomics_ = 0;  // in this interval, which serves as the time
  bool remember_reads_ = false;
  u16 interval_ = 0;  // between two barriers
};

}  // namespace r600cl::sim
