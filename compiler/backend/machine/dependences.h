// What must come before what, and what is needed soonest.
#pragma once

#include <vector>

#include "compiler/backend/machine/analysis.h"
#include "compiler/backend/machine/code.h"

namespace r600cl::backend::machine {

// Instructions outside groups keep their order. Each run of fetches, of stores or of control is a
// step, as is each WaitAck and Barrier. Between the steps, scheduling fills ALU groups.
struct Step {
  u32 begin = 0;
  u32 end = 0;
};

struct Dependences {
  Dependences(const Code& code, const Liveness& liveness);

  std::vector<Step> steps;  // the last is empty and stands for the end

  Lists<u32> work;  // by step: the positions in groups that have it as their deadline

  // All of these are indexed by position.
  Lists<u32> successors;  // those that must be in a later group
  Lists<u32> readers;     // of what this one overwrites: they may share its group
  std::vector<u32> predecessor_count;
  std::vector<u32> deadline;  // the step before which it must have run
  std::vector<u32> height;    // groups from its own to that step, given any number of slots

  std::vector<bool> shares_home;  // by value: whether other values live there at other times
  std::vector<bool> displaces;    // by value: whether lanes on another way still need one of them
};

}  // namespace r600cl::backend::machine
