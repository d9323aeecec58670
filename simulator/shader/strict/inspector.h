// Strict mode. It stands between the sequencer and the units, checks the rules that only running
// can show, and takes the worst case wherever silicon has a choice.
//
// Undefined values are found by running each wavefront twice. The second run, its twin, starts with
// zeros where the wavefront has garbage, in registers, LDS, scratch and return slots. A value is
// undefined where the two differ, which is exact to the bit and needs no second meaning for any
// opcode. The twin sleeps until a register may hold garbage, which in most programs is never.
#pragma once

#include <algorithm>
#include <deque>
#include <set>
#include <span>
#include <vector>

#include "simulator/shader/strict/memory/global_memory.h"
#include "simulator/shader/strict/memory/lds_races.h"
#include "simulator/shader/strict/noise.h"
#include "simulator/shader/units/alu.h"
#include "simulator/shader/units/store.h"
#include "simulator/shader/units/tile.h"

namespace r600cl::sim {

struct HardwareIds {
  u32 wave = 0;
  u32 simd = 0;
  u32 engine = 0;
};

// Each tile holds one wavefront. Whatever finds a broken rule throws a Fault.
class Inspector {
 public:
  explicit Inspector(const CoreOptions& options) : noise_(options.seed) {}

  // Whether the micro-op has to run on its own, with something done before or after.
  static bool watches(const MicroOp& op);

  void start_dispatch(const Launch& launch);
  // Which work-group runs at this turn.
  u64 work_group_at(u64 turn) const;
  void start_work_group(u32* lds);
  HardwareIds hardware_ids(u32 wavefront) const;
  // After the launch has filled in the ids.
  void start_wavefront(Tile& tile);
  void end_turn(Tile& tile) { memory_.drain(tile.first_wavefront); }
  void pass_barrier();
  void show_time(const Tile& tile, u64 clock) { write_clock(twins_[tile.number].frame, clock); }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[noise_.below(i)]);
  }

  void run_alu(Tile& tile, std::span<const MicroOp> ops, AluState& state);
  void fetch(Tile& tile, u32 number, LaneMask lanes);
  void store(Tile& tile, const Store& store);
  void write_scratch(Tile& tile, const ScratchStep& step, LaneMask lanes);
  void wait_for_acknowledgements(Tile& tile, u32 may_remain);
  void start_iteration(Level& loop) const;

 private:
  struct Twin {
    bool awake = false;
    Frame frame;
    u32 scratch_garbage = 0;
    // Elements, each with its lane, that were written and not waited for.
    std::set<std::pair<u32, u32>> acknowledged_scratch;
    std::set<std::pair<u32, u32>> unsettled_scratch;
  };

  void note_atomic(const Tile& tile, bool has_result);
  void wake_twin(Tile& tile);
  // Empty while the twin sleeps.
  std::optional<AluState> twin_of(const Tile& tile, const AluState& state);
  void run_unwatched(const Tile& tile, const MicroOp& op, AluState& state);
  void run_watched(Tile& tile, const MicroOp& op, AluState& state);
  void run_lds(Tile& tile, const MicroOp& op, AluState& state);
  void check_lds(const Tile& tile, const MicroOp& op, const AluState& state);
  void check_kcache(std::span<const MicroOp> ops) const;

  void fetch_buffer(Tile& tile, u32 number, LaneMask lanes);
  void fetch_scratch(Tile& tile, const FetchStep& step, LaneMask lanes);
  void require_defined(Tile& tile, Place place, LaneMask lanes, const char* what,
                       std::optional<u32> item = {});

  void refuse_undefined(const char* what, LaneMask lanes, std::optional<u32> item) const;

  const Launch* launch_ = nullptr;
  Noise noise_;
  u64 first_work_group_ = 0;
  u64 work_group_stride_ = 1;
  u64 work_groups_started_ = 0;
  HardwareIds first_ids_;

  std::deque<Twin> twins_;  // by tile
  size_t prepared_twins_ = 0;
  std::vector<u32> twin_lds_;
  LdsRaces lds_races_;
  GlobalMemory memory_;
};

}  // namespace r600cl::sim
