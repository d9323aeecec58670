// The scheduler's dependence graph, with each instruction's deadline and critical path.
#pragma once

#include <vector>

#include "compiler/backend/machine/code/code.h"
#include "compiler/backend/machine/code/liveness.h"

namespace r600cl::backend::machine {

// Instructions outside ALU groups keep their order. Each run of fetches, of stores, of indexed
// accesses or of control is a step, as is each WaitAck and Barrier. Between the steps, scheduling
// fills ALU groups.
struct Step {
  u32 begin = 0;
  u32 end = 0;
};

struct Dependences {
  Dependences(const Code& code, const Liveness& liveness);

  // How many of the predecessors that `after` counts are `before`.
  u32 edges_between(u32 before, u32 after) const;

  std::vector<Step> steps;  // the last is empty and stands for the end

  Lists<u32> work;  // by step: the positions in ALU groups that have it as their deadline

  // All of these are indexed by position.
  Lists<u32> successors;  // in order: those that must be in a later ALU group
  Lists<u32> readers;     // of what this one overwrites: they may share its ALU group
  std::vector<u32> predecessor_count;
  std::vector<u32> deadline;  // the step before which it must have run
  std::vector<u32> height;    // ALU groups from its own to that step, given any number of slots

  std::vector<bool> shares_location;  // by value: whether other values live there at other times
  std::vector<bool> clobbers_other_path;  // by value: whether the other arm of an if needs one

 private:
  void find_edges(const Code& code, const Liveness& liveness);
  void find_deadlines(const Code& code);
};

}  // namespace r600cl::backend::machine
