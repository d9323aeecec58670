// A model of how long a dispatch takes. It ranks code; it does not predict a card.
#pragma once

#include <string_view>

#include "hardware/family.h"
#include "support/types.h"

namespace r600cl::hw {

inline constexpr u32 kLineBytes = 64;  // of the caches

// What a dispatch did. Instructions are counted once for each wavefront that ran them.
struct ExecutionCounts {
  u64 work_groups = 0;
  u64 wavefronts = 0;
  u64 alu_groups = 0;
  u64 alu_slots = 0;      // NOPs left out
  u64 multiply_adds = 0;  // float MULADD and FMA slots
  u64 cf_instructions = 0;
  u64 fetches = 0;
  u64 stores = 0;        // atomics included
  u64 memory_waits = 0;  // fetch clauses and WAIT_ACKs
  u64 lds_accesses = 0;
  u64 lds_stall_cycles = 0;  // from bank conflicts

  // Bytes that active lanes moved to or from memory, by the way that they took.
  u64 narrow_bytes = 0;    // under 16 bytes a lane
  u64 wide_bytes = 0;      // 16 bytes a lane
  u64 complete_bytes = 0;  // written on the complete path

  u64 longest_wavefront = 0;  // the largest wavefront_cycles() of any one wavefront

  ExecutionCounts& operator+=(const ExecutionCounts& other);
  bool operator==(const ExecutionCounts&) const = default;
};

// The cycles that these take a wavefront that never waits for another.
constexpr u64 wavefront_cycles(u64 alu_groups, u64 cf_instructions, u64 memory_waits) {
  return 8 * alu_groups + 40 * cf_instructions + 450 * memory_waits;
}

// What one work-group occupies while it runs.
struct WorkGroupFootprint {
  u32 work_items = 1;
  u32 gprs = 1;
  u32 stack_entries = 0;  // STACK_SIZE
  u32 lds_bytes = 0;
};

inline constexpr u32 kNoWavefrontLimit = ~u32{0};

// Occupancy: how many wavefronts share a SIMD, in whole work-groups; zero if not even one
// work-group fits. `wavefront_limit` is what the registers allow compute on each shader engine.
u32 occupancy(const Chip& chip, const WorkGroupFootprint& group,
              u32 wavefront_limit = kNoWavefrontLimit);

enum class Bound : u8 { Alu, Fetch, Latency, Memory };

// "alu", "fetch", "latency" or "memory".
std::string_view name(Bound bound);

struct ModelledTime {
  u64 cycles = 0;  // of the engine clock
  Bound bound = Bound::Alu;
  u32 wavefronts_per_simd = 0;
};

ModelledTime model_time(const Chip& chip, const WorkGroupFootprint& group,
                        const ExecutionCounts& counts, u32 wavefront_limit = kNoWavefrontLimit);

// How many times longer than wavefront_cycles() a wavefront takes among the others of a dispatch of
// `groups`, if they all do work like that counted. At least 1.
double slowdown(const Chip& chip, const WorkGroupFootprint& group, const ExecutionCounts& counts,
                u64 groups, u32 wavefront_limit = kNoWavefrontLimit);

// The most that one wavefront's instructions can add to the time of its SIMD, whatever their
// addresses and whatever the other SIMDs do. Bytes and stalls in the counts are ignored.
u64 worst_case_cycles(const Chip& chip, const ExecutionCounts& counts);

}  // namespace r600cl::hw
