#include "hardware/timing.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "hardware/roofline.h"

namespace r600cl::hw {
namespace {

constexpr u32 kGprsPerSimd = 248;  // of 256: the rest are clause temporaries
constexpr u32 kGroupsPerSimd = 8;

// The shares of peak bandwidth that AMD's optimization guide reports for copies on Cypress.
constexpr double kNarrowEfficiency = 0.63;
constexpr double kWideEfficiency = 0.83;
constexpr u32 kWideBytes = 16;

// The guide gives 300 to 600 cycles for memory, and no figure for the caches.
constexpr u64 kCacheLatency = 300;

// Each lane of each fetch and store has a line to itself.
double worst_memory_cycles(const Chip& chip, const ExecutionCounts& counts) {
  const double bytes = double(counts.fetches + counts.stores) * chip.wave_lanes * kLineBytes;
  return bytes / kNarrowEfficiency * chip.board.engine_mhz / chip.board.memory_mb_per_second;
}

// Conflicts count up to the worst case that the driver's time bounds assume.
double memory_cycles(const Chip& chip, const ExecutionCounts& counts) {
  const MemoryTraffic& traffic = counts.memory;
  return std::min(
      double(std::max({traffic.channel_cycles, traffic.l2_cycles, traffic.complete_cycles})),
      worst_memory_cycles(chip, counts));
}

}  // namespace

MemoryUnits memory_units(const Chip& chip) {
  using enum Family;
  switch (chip.family) {
    case Palm: return {.channels = 1, .render_back_ends = 1};
    case Cedar:
    case Caicos:
    case Sumo2: return {.channels = 2, .render_back_ends = 1};
    case Sumo:
    case Aruba: return {.channels = 2, .render_back_ends = 2};
    case Redwood: return {.channels = 4, .render_back_ends = 2, .l2_kib_per_channel = 32};
    case Turks: return {.channels = 4, .render_back_ends = 2};
    case Juniper: return {.channels = 4, .render_back_ends = 4};
    case Cypress:
    case Hemlock:
    case Barts:
    case Cayman: break;
  }
  return {.channels = 8, .render_back_ends = 8};
}

void MemoryTraffic::add(const MemoryTraffic& other, double times) {
  using Traffic = MemoryTraffic;
  for (const auto count :
       {&Traffic::read_bytes, &Traffic::written_bytes, &Traffic::l2_bytes, &Traffic::cached_clauses,
        &Traffic::channel_cycles, &Traffic::l2_cycles, &Traffic::complete_cycles}) {
    this->*count += std::llround(double(other.*count) * times);
  }
}

MemoryTraffic streamed(const Chip& chip, u64 read_bytes, u64 written_bytes, u32 lane_bytes) {
  const double bytes_per_cycle = (lane_bytes >= kWideBytes ? kWideEfficiency : kNarrowEfficiency) *
                                 chip.board.memory_mb_per_second / chip.board.engine_mhz;
  return {.read_bytes = read_bytes,
          .written_bytes = written_bytes,
          .l2_bytes = read_bytes,
          .channel_cycles = static_cast<u64>(double(read_bytes + written_bytes) / bytes_per_cycle)};
}

u32 occupancy(const Chip& chip, const WorkGroupFootprint& group, u32 wavefront_limit) {
  const u32 per_group = divide_up(std::max(group.work_items, 1U), chip.wave_lanes);
  const auto share = [](u32 pool, u32 need) { return need == 0 ? ~u32{0} : pool / need; };
  const u32 engine_wavefronts =
      std::min({chip.wave_slots, wavefront_limit, share(chip.stack_entries, group.stack_entries)});
  // The SIMDs of an engine share its pools, so one work-group may take more than an even share.
  const u32 by_engine = std::max(engine_wavefronts / chip.simds_per_engine / per_group,
                                 engine_wavefronts >= per_group ? 1U : 0U);
  return per_group * std::min({kGroupsPerSimd, share(kGprsPerSimd, group.gprs) / per_group,
                               share(chip.local_bytes(), group.lds_bytes), by_engine});
}

std::string_view name(Bound bound) {
  constexpr std::array<std::string_view, 4> kNames{"alu", "fetch", "latency", "memory"};
  return kNames.at(static_cast<size_t>(bound));
}

ModelledTime model_time(const Chip& chip, const WorkGroupFootprint& group,
                        const ExecutionCounts& counts, u32 wavefront_limit) {
  ModelledTime time{.wavefronts_per_simd = occupancy(chip, group, wavefront_limit)};
  if (counts.wavefronts == 0 || counts.work_groups == 0) return time;

  // Work-groups are dealt out evenly, and the SIMD with the most of them finishes last.
  const double share =
      double(divide_up(counts.work_groups, chip.simds())) / double(counts.work_groups);
  const double wavefronts = std::round(share * double(counts.wavefronts));
  const double rounds = std::ceil(wavefronts / std::max(time.wavefronts_per_simd, 1U));
  const auto uncached =
      double(wavefront_cycles(counts.alu_groups, counts.cf_instructions, counts.memory_waits));
  const u64 saved = std::min(counts.memory.cached_clauses, counts.memory_waits) *
                    (kMemoryLatency - kCacheLatency);
  const double latency =
      std::max(rounds * uncached / double(counts.wavefronts), double(counts.longest_wavefront)) *
      (1 - double(saved) / std::max(uncached, 1.0));

  const std::array cycles{
      // In the order of Bound.
      share * (kAluGroupCycles * double(counts.alu_groups) + double(counts.lds_stall_cycles)),
      share * kFetchCycles * double(counts.fetches), latency, memory_cycles(chip, counts)};
  std::ranges::transform(cycles, time.cycles_by_bound.begin(),
                         [](double bound) { return std::llround(bound); });
  time.bound = static_cast<Bound>(std::ranges::max_element(cycles) - cycles.begin());
  time.cycles = time.cycles_of(time.bound);
  time.lds_stall_cycles = std::llround(share * double(counts.lds_stall_cycles));
  return time;
}

double slowdown(const Chip& chip, const WorkGroupFootprint& group, const ExecutionCounts& counts,
                u64 groups, u32 wavefront_limit) {
  const u64 alone =
      wavefront_cycles(counts.alu_groups, counts.cf_instructions, counts.memory_waits);
  const u64 launched =
      divide_up<u64>(groups, chip.simds()) * divide_up(group.work_items, chip.wave_lanes);
  const u64 resident = std::min<u64>(launched, occupancy(chip, group, wavefront_limit));
  const double busy =
      std::max({kAluGroupCycles * double(counts.alu_groups) + double(counts.lds_stall_cycles),
                kFetchCycles * double(counts.fetches),
                memory_cycles(chip, counts) * double(std::min<u64>(groups, chip.simds()))});
  return std::max(double(resident) * busy / double(std::max<u64>(alone, 1)), 1.0);
}

// All of an LDS access falls in one bank.
u64 worst_case_cycles(const Chip& chip, const ExecutionCounts& counts) {
  return std::max(wavefront_cycles(counts.alu_groups, counts.cf_instructions, counts.memory_waits) +
                      counts.lds_accesses * chip.wave_lanes,
                  static_cast<u64>(worst_memory_cycles(chip, counts) * chip.simds()));
}

}  // namespace r600cl::hw
