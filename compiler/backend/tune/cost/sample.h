// Runs a work-group of a function on its indices alone, to learn how often each instruction runs
// and which memory it touches. What is loaded stays unknown, and a loop that ends on it is given a
// usual length.
#pragma once

#include <span>
#include <vector>

#include "compiler/backend/tune/layout/layout.h"
#include "hardware/family.h"
#include "hardware/memory/requests.h"

namespace r600cl::backend::tune {

// What runs of a branch on what is loaded.
enum class OpenBranches : u8 { BothArms, ShorterArm };

// One wavefront's fetch or store, whose addresses are known.
struct SampledAccess {
  const ir::Instruction* instruction = nullptr;
  size_t level = 0;
  u32 wavefront = 0;
  hw::LineRequest first;
  u32 bytes = 0;
  std::vector<u64> addresses;
};

struct Sample {
  struct Count {
    double written = 0;
    double run = 0;      // by all wavefronts together
    double longest = 0;  // by one that takes part in everything
  };
  // What stands directly in a loop, or outside all.
  struct Level {
    Count all;
    Count fetches;
    double lane_accesses = 0;  // that its part of `accesses` stands for
  };

  std::vector<Level> levels;            // the outside, and then the loops in program order
  std::vector<SampledAccess> accesses;  // of a few iterations of each loop
  double lds_stall_cycles = 0;
  // At addresses that are not known.
  double other_bytes = 0;
  double other_complete_cycles = 0;
  bool has_open_loop = false;  // one that ends on what is loaded
  bool has_open_branch = false;
};

struct SampleInput {
  const ir::Function& function;  // at ir::Level::Hardware
  const hw::Chip& chip;
  const Grid& grid;
  std::span<const u32> parameters;      // constant buffer 0
  std::span<const double> trips;        // a bound for each loop
  std::span<const u32> clause_lengths;  // in fetches, for each level
  u32 neighbours = 1;                   // of a lane's work-items, those that are side by side
  OpenBranches open_branches = OpenBranches::BothArms;
};

Sample sample_work_group(const SampleInput& input, const Sizes& group);

}  // namespace r600cl::backend::tune
