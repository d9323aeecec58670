#include "hardware/timing.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace r600cl::hw {
namespace {

constexpr u32 kGprsPerSimd = 248;  // of 256: the rest are clause temporaries
constexpr u32 kGroupsPerSimd = 8;

// The cycles for which one wavefront's instruction occupies its SIMD.
constexpr double kAluGroupCycles = 4;
constexpr double kFetchCycles = 16;

// The shares of peak bandwidth that AMD's optimization guide reports for copies on Cypress.
constexpr double kNarrowEfficiency = 0.63;
constexpr double kWideEfficiency = 0.83;
constexpr double kCompleteCopyEfficiency = 0.12;
// Half of that last copy's bytes are loads, which run as fast as ever.
constexpr double kCompleteEfficiency = 1 / (2 / kCompleteCopyEfficiency - 1 / kNarrowEfficiency);

double memory_cycles(const Chip& chip, const ExecutionCounts& counts) {
  const double bytes_per_cycle = double(chip.board.memory_mb_per_second) / chip.board.engine_mhz;
  return (double(counts.narrow_bytes) / kNarrowEfficiency +
          double(counts.wide_bytes) / kWideEfficiency +
          double(counts.complete_bytes) / kCompleteEfficiency) /
         bytes_per_cycle;
}

}  // namespace

ExecutionCounts& ExecutionCounts::operator+=(const ExecutionCounts& other) {
  using Counts = ExecutionCounts;
  for (const auto count :
       {&Counts::work_groups, &Counts::wavefronts, &Counts::alu_groups, &Counts::alu_slots,
        &Counts::multiply_adds, &Counts::cf_instructions, &Counts::fetches, &Counts::stores,
        &Counts::memory_waits, &Counts::lds_accesses, &Counts::lds_stall_cycles,
        &Counts::narrow_bytes, &Counts::wide_bytes, &Counts::complete_bytes}) {
    this->*count += other.*count;
  }
  longest_wavefront = std::max(longest_wavefront, other.longest_wavefront);
  return *this;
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
  const double mean_wavefront =
      double(wavefront_cycles(counts.alu_groups, counts.cf_instructions, counts.memory_waits)) /
      double(counts.wavefronts);

  const std::array cycles{
      // In the order of Bound.
      share * (kAluGroupCycles * double(counts.alu_groups) + double(counts.lds_stall_cycles)),
      share * kFetchCycles * double(counts.fetches),
      std::max(rounds * mean_wavefront, double(counts.longest_wavefront)),
      memory_cycles(chip, counts)};
  const auto* slowest = std::ranges::max_element(cycles);
  time.cycles = static_cast<u64>(std::llround(*slowest));
  time.bound = static_cast<Bound>(slowest - cycles.begin());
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

// All of an LDS access falls in one bank, and each lane of a fetch or store has a line to itself.
u64 worst_case_cycles(const Chip& chip, const ExecutionCounts& counts) {
  const u64 lanes = chip.wave_lanes;
  const ExecutionCounts traffic{.narrow_bytes =
                                    (counts.fetches + counts.stores) * lanes * kLineBytes};
  return std::max(wavefront_cycles(counts.alu_groups, counts.cf_instructions, counts.memory_waits) +
                      counts.lds_accesses * lanes,
                  static_cast<u64>(memory_cycles(chip, traffic) * chip.simds()));
}

}  // namespace r600cl::hw
