// A plan is a pre-decoded program: its control flow as steps, and its ALU clauses as micro-ops. It
// is made once, and shared by dispatches and threads.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "hardware/isa/program.h"
#include "simulator/shader/plan/micro_op.h"
#include "simulator/shader/state/lanes.h"

namespace r600cl::sim {

enum class StepKind : u8 {
  Alu,  // also NOP, PUSH and POP, which are clauses with nothing in them
  Fetch,
  Store,
  ScratchWrite,
  WaitAck,
  Jump,
  Else,
  LoopStart,
  LoopBreak,
  LoopContinue,
  LoopEnd,
  End,
};

// What one wavefront's pass through a step adds to the counts.
struct StepCost {
  u8 cf_instructions = 0;
  u8 alu_groups = 0;
  u8 alu_slots = 0;
  u8 multiply_adds = 0;
  u16 lds_accesses = 0;  // two for a pair
  u8 fetches = 0;
  u8 stores = 0;
  u8 memory_waits = 0;
};

// A CF instruction, or the part of an ALU clause up to a barrier. Control flow is structured, so
// each step's depth in the stack is known beforehand; level 0 stands for the whole program.
struct Step {
  StepKind kind = StepKind::Alu;
  bool pushes = false;        // before the micro-ops
  bool updates_mask = false;  // after them, in this order
  u8 pops = 0;                // a branch pops only if it is taken
  bool barrier = false;
  bool reads_clock = false;
  bool breaks = false;  // the lanes that the update parks leave the loop, which ends at `target`

  u32 level = 0;   // the level that it pushes, pops first or, for Else, looks at
  u32 loop = 0;    // the level of the innermost loop
  u32 target = 0;  // a step
  u32 first = 0;   // into the plan's micro-ops, fetches, stores, scratch writes or loops
  u32 count = 0;   // of WaitAck: the acknowledgements that may remain
  u32 cycles = 0;  // hw::wavefront_cycles() of the cost
  StepCost cost{};
  u32 address = 0;  // of its CF instruction

  u32 last_popped() const { return level + 1 - pops; }
};

// The rows of a register's four channels follow one another.
struct FetchStep {
  hw::Fetch instruction;
  Place source = 0;
  Place destination = 0;
  u32 resource = 0;  // into the plan's list
  u32 sampler = 0;
  u32 item = 0;  // within its clause
};

struct StoreStep {
  hw::RatWrite instruction;
  Place index = 0;
  Place data = 0;
  u32 rat = 0;  // into the plan's list
};

struct ScratchStep {
  hw::ScratchWrite instruction;
  Place index = 0;
  Place data = 0;
};

struct Constant {
  static constexpr u32 kLiteral = ~0U;

  u32 buffer = kLiteral;
  u32 value = 0;    // or the dword's index in the buffer
  u32 address = 0;  // this and the next: its first reader
  u32 alu_group = 0;
};

struct RatUse {
  u32 number = 0;
  bool returns = false;
  bool cacheless = false;
};

struct LoopUse {
  u32 constant = 0;
  u32 address = 0;
};

// Rows that hold no register come first in a frame.
namespace row {
inline constexpr u32 kHardwareIds = 0;   // HW_WAVE_ID, SIMD_ID and SE_ID
inline constexpr u32 kSlotOperands = 3;  // this and the next: for dot products and doubles
inline constexpr u32 kSlotResults = 11;
inline constexpr u32 kSpare = 14;  // for strict mode
inline constexpr u32 kClock = 15;  // TIME_LO and TIME_HI
inline constexpr u32 kFirstGpr = 17;
}  // namespace row

constexpr Place place_of_gpr(u32 gpr, u32 channel = 0) {
  return place_of_row(row::kFirstGpr + gpr * hw::kChannels + channel);
}

struct Plan {
  hw::Program program;
  u32 gprs = 0;  // NUM_GPRS, as far as registers go
  u32 rows = 0;
  u32 levels = 1;

  std::vector<Step> steps;
  std::vector<MicroOp> micro_ops;
  std::vector<FetchStep> fetches;
  std::vector<StoreStep> stores;
  std::vector<ScratchStep> scratch_writes;

  // What a dispatch has to provide.
  std::vector<Constant> constants;
  std::vector<u32> resources;
  std::vector<u32> samplers;
  std::vector<RatUse> rats;
  std::vector<LoopUse> loops;
  std::array<bool, 3> reads_local_id{};
  std::array<bool, 3> reads_work_group_id{};
  bool reads_hardware_ids = false;
  bool reads_clock = false;
  bool uses_scratch = false;
  std::vector<Place> undefined_rows;  // those that a lane may read before it writes them

  std::span<const MicroOp> micro_ops_of(const Step& step) const {
    return {micro_ops.data() + step.first, step.count};
  }
};

// Throws a Fault for a program that cannot run, whichever rules are switched off.
Plan make_plan(const hw::Program& program, u32 gprs);

}  // namespace r600cl::sim
