// How far scheduling has come: the step in hand, the work that is due before it, and the
// instructions whose predecessors have all been scheduled.
#pragma once

#include <vector>

#include "compiler/backend/machine/schedule/dependences.h"
#include "compiler/backend/machine/schedule/pressure.h"

namespace r600cl::backend::machine {

// Work comes from at most this many positions on, which keeps scheduling linear.
inline constexpr u32 kWindow = 2048;

// An instruction that may join the next ALU group.
struct Candidate {
  unsigned __int128 priority = 0;  // the least goes first
  u32 position = 0;
};

class ReadyList {
 public:
  ReadyList(const Code& code, const Structure& structure, Dependences& graph,
            const Pressure& pressure);

  // Steps are taken in order.
  void start_step(u32 step);
  u32 step() const { return step_; }
  // Work may come from before this position: the end of the region, or the next loop.
  u32 reach() const { return reach_; }

  bool is_due(u32 position) const { return graph_.deadline[position] == step_; }
  // How many instructions that step still waits for, or the one in hand.
  u32 due_count(u32 step) const { return due_[step]; }
  u32 due_count() const { return due_[step_]; }
  u32 unscheduled_predecessors(u32 position) const { return waiting_[position]; }

  // Whether it may run before the step in hand, once it is ready.
  bool may_run_here(u32 position) const;
  // Replaces the candidates, in program order and without their priorities.
  void collect(std::vector<Candidate>& candidates) const;

  // Makes the work of a later step due now.
  void hoist(u32 step);
  bool has_hoisted() const { return has_hoisted_; }  // in this step

  // An LDS read leaves the list one ALU group before its successors are released.
  void remove(u32 position);
  void release_successors(u32 position);

 private:
  void add(u32 position) { ready_[position / 64] |= u64{1} << position % 64; }

  const Code& code_;
  const Structure& structure_;
  Dependences& graph_;
  const Pressure& pressure_;

  std::vector<u32> waiting_;  // by position
  std::vector<u64> ready_;    // a bit for each position
  std::vector<u32> due_;      // by step

  u32 step_ = 0;
  u32 region_ = 0;
  u32 next_loop_ = 0;
  u32 reach_ = 0;
  bool has_hoisted_ = false;
};

}  // namespace r600cl::backend::machine
