// Bank conflicts and cache reuse cost too much to count for every lane. They are measured in a
// few work-groups, and scaled up: on each wavefront's first accesses, except that a traced dispatch
// has all of their LDS accesses measured.
#pragma once

#include <array>
#include <vector>

#include "simulator/shader/units/launch.h"

namespace r600cl::sim {

struct SampleTotals {
  u64 lds_accesses = 0;
  u64 lds_stall_cycles = 0;
  u64 cached_bytes = 0;  // that lanes asked for
  u64 line_bytes = 0;    // of the cache lines that this took, each once in a work-group

  SampleTotals& operator+=(const SampleTotals& other);
};

class AccessSample {
 public:
  static bool includes(const Launch& launch, u64 work_group);

  void start_work_group(const Launch& launch);
  // The wavefront, within its work-group, to which lane 0 of the following accesses belongs.
  void select(u32 wavefront) { first_wavefront_ = wavefront; }
  void start_clause() { latest_alu_group_.reset(); }
  // A paired access comes as two, of one ALU group.
  void note_lds(u32 alu_group, const u32* addresses, LaneMask lanes, bool is_atomic);
  void note_fetch(const BufferFetch& fetch, const u32* indices, LaneMask lanes);
  // Of the work-group so far.
  SampleTotals totals();

 private:
  // Of `lanes`, those whose wavefronts still have accesses to give.
  LaneMask take(LaneMask lanes);

  const hw::Chip* chip_ = nullptr;
  u32 first_wavefront_ = 0;
  bool is_traced_ = false;
  std::array<u32, kMaxWavefronts> taken_{};
  std::optional<u32> latest_alu_group_;  // this and the next: of the last access to LDS
  std::array<u32, kLanes> latest_addresses_{};
  std::vector<uintptr_t> lines_;
  SampleTotals totals_;
};

}  // namespace r600cl::sim
