// Regions, uses and live ranges. Positions are indexes into Code::instructions.
#pragma once

#include <span>
#include <vector>

#include "compiler/backend/machine/code/code.h"
#include "compiler/backend/machine/code/lists.h"

namespace r600cl::backend::machine {

// The whole function, one branch of an if, or the body of a loop.
struct Region {
  Kind opened_by = Kind::Input;  // If, Else or Loop
  u32 parent = kNone;
  u32 depth = 0;
  u32 loop_depth = 0;
  u32 entry = 0;  // the If or Loop of the construct
  u32 begin = 0;  // the markers on either side, which belong to the parent
  u32 end = 0;
};

class Structure {
 public:
  explicit Structure(const Code& code);

  const Region& operator[](u32 region) const { return regions_[region]; }
  u32 region_at(u32 position) const { return region_at_[position]; }
  // The first position after the control instruction before this one; it identifies a block.
  u32 block_at(u32 position) const { return block_at_[position]; }
  u32 loop_depth_at(u32 position) const { return regions_[region_at(position)].loop_depth; }

 private:
  std::vector<Region> regions_;
  std::vector<u32> region_at_;
  std::vector<u32> block_at_;
};

class Uses {
 public:
  explicit Uses(const Code& code);

  // kNone for a value that is no longer in the code.
  u32 definition(Value value) const { return definitions_[value.id]; }
  // In order, and once for each operand.
  std::span<const u32> of(Value value) const { return uses_[value.id]; }

 private:
  std::vector<u32> definitions_;
  Lists<u32> uses_;
};

// Part of a live range. The value is needed after each position from `start` to just before `end`.
// What an instruction reads for the last time is therefore free for what it writes.
struct Segment {
  u32 start = 0;
  u32 end = 0;
};

// Liveness is that of one work-item. A lane that is switched off writes no register, so what waits
// in a register for the else branch does not hinder the then branch, nor does what a lane took out
// of a loop hinder the lanes that go on.
class Liveness {
 public:
  explicit Liveness(const Code& code);

  // Last first. A value that nothing reads lives for one position.
  std::span<const Segment> segments(Value value) const { return segments_[value.id]; }
  u32 end(Value value) const { return segments(value).front().end; }
  // The number of values that are needed after each position.
  std::vector<i32> pressure() const;
  u32 peak_pressure() const;

  const Structure structure;
  const Uses uses;

 private:
  u32 size_;
  u32 value_count_;
  Lists<Segment> segments_;
};

}  // namespace r600cl::backend::machine
