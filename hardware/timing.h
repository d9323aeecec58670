// A model of how long a dispatch takes. It ranks code; it does not predict a card.
#pragma once

#include <array>
#include <string_view>

#include "hardware/family.h"
#include "support/types.h"

namespace r600cl::hw {

inline constexpr u32 kLineBytes = 64;  // of the caches
inline constexpr u32 kMaxLocalBanks = 32;

struct MemoryUnits {
  u32 channels = 0;          // a power of two
  u32 render_back_ends = 0;  // through which the complete path goes
  u32 l2_kib_per_channel = 64;
};

MemoryUnits memory_units(const Chip& chip);

// What a dispatch asks of the memory system.
struct MemoryTraffic {
  u64 read_bytes = 0;  // this and the next: at the memory's pins
  u64 written_bytes = 0;
  u64 l2_bytes = 0;        // that missed L1
  u64 cached_clauses = 0;  // fetch clauses that the caches served

  // For how long each part is busy.
  u64 channel_cycles = 0;
  u64 l2_cycles = 0;
  u64 complete_cycles = 0;

  // Adds `other` so many times.
  void add(const MemoryTraffic& other, double times);
  bool operator==(const MemoryTraffic&) const = default;
};

// Traffic whose addresses are not known, at the rate of a copy that moves `lane_bytes` a lane.
MemoryTraffic streamed(const Chip& chip, u64 read_bytes, u64 written_bytes, u32 lane_bytes);

// The cycles for which a lane on the complete path occupies its render back end.
constexpr u32 complete_path_cycles(bool returns) { return returns ? 2 : 1; }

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

  MemoryTraffic memory;

  u64 longest_wavefront = 0;  // the largest wavefront_cycles() of any one wavefront

  bool operator==(const ExecutionCounts&) const = default;
};

inline constexpr u64 kMemoryLatency = 450;

// A dispatch starts once its code, and then its constants, have come from memory. A wait for its
// end, and each flush of the caches, is one more round trip.
inline constexpr u64 kDispatchCycles = 2 * kMemoryLatency;
inline constexpr u64 kFlushCycles = kMemoryLatency;

// The cycles that these take a wavefront that never waits for another.
constexpr u64 wavefront_cycles(u64 alu_groups, u64 cf_instructions, u64 memory_waits) {
  return 8 * alu_groups + 40 * cf_instructions + kMemoryLatency * memory_waits;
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
inline constexpr std::array kBounds{Bound::Alu, Bound::Fetch, Bound::Latency, Bound::Memory};

// "alu", "fetch", "latency" or "memory".
std::string_view name(Bound bound);

struct ModelledTime {
  u64 cycles = 0;  // of the engine clock
  Bound bound = Bound::Alu;
  u32 wavefronts_per_simd = 0;
  std::array<u64, kBounds.size()> cycles_by_bound{};  // `cycles` is the largest
  u64 lds_stall_cycles = 0;                           // their part of Bound::Alu

  u64 cycles_of(Bound which) const { return cycles_by_bound.at(static_cast<size_t>(which)); }
};

ModelledTime model_time(const Chip& chip, const WorkGroupFootprint& group,
                        const ExecutionCounts& counts, u32 wavefront_limit = kNoWavefrontLimit);

// How many times longer than wavefront_cycles() a wavefront takes among the others of a dispatch of
// `groups`, if they all do work like that counted. At least 1.
double slowdown(const Chip& chip, const WorkGroupFootprint& group, const ExecutionCounts& counts,
                u64 groups, u32 wavefront_limit = kNoWavefrontLimit);

// The most that one wavefront's instructions can add to the time of its SIMD, whatever their
// addresses and whatever the other SIMDs do. Traffic and stalls in the counts are ignored.
u64 worst_case_cycles(const Chip& chip, const ExecutionCounts& counts);

}  // namespace r600cl::hw
