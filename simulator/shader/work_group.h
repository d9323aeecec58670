// Runs whole work-groups, one after another, on one thread.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simulator/shader/sequencer.h"

namespace r600cl::sim {

// Thrown when a work-group will not end within the dispatch's budget.
struct Hang {
  std::string reason;
};

// Asked now and then while a group runs.
class Supervisor {
 public:
  virtual ~Supervisor() = default;
  virtual bool may_go_on() = 0;
};

// Keeps its memory from one dispatch to the next.
class GroupRunner {
 public:
  // `thread` keeps the hardware ids of running wavefronts apart.
  void prepare(const Launch& launch, u32 thread, Inspector* inspector);

  // Returns false if the supervisor stopped it. Throws a Fault or a Hang.
  bool run(u64 group, Supervisor& supervisor);

  Tally& tally() { return tally_; }

 private:
  void number_work_items(const std::array<u32, 3>& size);
  Tile& spare_tile();
  void start(Tile& tile, u32 first_wavefront);
  // Returns whether the tile has more to do.
  bool advance(Tile& tile, u64 cycles);
  void release_barrier();

  GroupContext context_;
  u32 thread_ = 0;
  u32 wavefronts_per_tile_ = 1;
  Tally tally_;
  AccessSample sample_;
  std::vector<u32> lds_;

  std::array<u32, 3> numbered_size_{};
  std::array<std::vector<u32>, 3> local_ids_;
  std::array<u32, 3> group_id_{};

  std::vector<std::unique_ptr<Tile>> tiles_;
  size_t prepared_tiles_ = 0;
  std::vector<Tile*> spare_;
  std::vector<Tile*> unfinished_;
  std::vector<u32> start_order_;  // the first wavefront of each tile
};

}  // namespace r600cl::sim
