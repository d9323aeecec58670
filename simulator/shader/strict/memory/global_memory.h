// Global memory as strict mode sees it: stores take effect late, and each load is checked against
// the stores before it.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "simulator/shader/strict/memory/atomic_order.h"
#include "simulator/shader/strict/memory/earlier_reads.h"
#include "simulator/shader/strict/memory/held_stores.h"
#include "simulator/shader/strict/memory/mixed_reads.h"
#include "simulator/shader/strict/memory/shadow.h"
#include "simulator/shader/units/fast_store.h"

namespace r600cl::sim {

// Wavefronts are numbered within their work-group. Whatever finds a broken rule throws a Fault.
class GlobalMemory {
 public:
  // `work_group_step` is the usual distance from one work-group to the one that runs after it.
  void start_dispatch(const Launch& launch, i64 work_group_step);
  void start_work_group(bool remember_reads);
  void pass_barrier();
  void note_atomic(u32 wavefront, bool has_result);

  // `hardware_slot` is the same only for wavefronts that cannot run at the same time.
  void issue(u32 wavefront, u32 hardware_slot, const Store& store);
  void wait(u32 wavefront, u32 may_remain);
  // Carries out the wavefront's stores, which stay unacknowledged.
  void drain(u32 wavefront);

  // Returns the lanes that read a return slot in which the wavefront has put nothing.
  LaneMask check_fetch(u32 wavefront, const BufferFetch& fetch, const u32* indices, LaneMask lanes,
                       u32 item);
  void check_texture(const BoundTexture& texture, u32 item) const;
  bool has_written_constants() const { return constant_buffers_.any_is_written(); }
  void check_constant(Memory constant, u32 item) const;

 private:
  enum class Kind : u8 { Store, Atomic, Returned };
  struct Record {
    u8 wavefront : 5;
    Kind kind : 2;
    bool acknowledged : 1;
  };
  struct Queue {  // of one wavefront
    HeldStores held;
    std::deque<u32> awaited;  // the stores that asked for an acknowledgement
  };

  void watch_read_only_ranges();
  void prefetch_for_next_work_group(uintptr_t start, uintptr_t end, u32 lane_bytes) const;
  u32 record(u32 wavefront, Kind kind);
  void note_targets(u32 number, const Store& store);
  void note_slots(u32 number, u32 hardware_slot, const Store& store);
  void note_spans(u32 number, Memory memory, const Spans& spans, LaneMask lanes, u8 path);
  void note_write(Memory target);
  void require_one_path(u8 paths) const;
  void check_earlier_reads(u32 wavefront, const Store& store);
  void check_alignment(const BufferFetch& fetch, const u32* indices, LaneMask lanes,
                       u32 item) const;
  void check_dword(u32 wavefront, const BufferFetch& fetch, uintptr_t address, u8 bytes, u32 item);
  bool is_own(u32 wavefront, u32 number) const;

  const Launch* launch_ = nullptr;
  i64 items_to_next_work_group_ = 0;
  std::optional<MixedReads> mixed_reads_;  // only where they are possible
  WatchedRanges textures_;
  WatchedRanges constant_buffers_;
  Shadow shadow_;
  std::vector<Record> stores_;  // one for each instruction that a wavefront has run
  u32 first_of_work_group_ = 0;
  u32 first_since_barrier_ = 0;
  bool remember_reads_ = false;
  EarlierReads reads_;
  AtomicOrder order_;  // its times are numbers of stores
  std::vector<Queue> queues_;
  std::map<const std::byte*, std::vector<u32>> slot_owners_;  // by return buffer and slot
};

}  // namespace r600cl::sim
