#include "simulator/shader/tally.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "simulator/shader/plan/rat_operands.h"

namespace r600cl::sim {
namespace {

constexpr u32 kWideBytes = 16;
constexpr u32 kTexelBytes = 4;  // the model does not look at a texture's format

u64 scaled(u64 count, u64 numerator, u64 denominator) {
  if (denominator == 0) return 0;
  return static_cast<u64>(std::llround(double(count) * double(numerator) / double(denominator)));
}

void add_traffic(hw::ExecutionCounts& counts, u32 lane_bytes, u64 bytes) {
  (lane_bytes >= kWideBytes ? counts.wide_bytes : counts.narrow_bytes) += bytes;
}

}  // namespace

void Tally::reset(const Plan& plan) {
  steps.assign(plan.steps.size(), {});
  work_groups = 0;
  longest_wavefront = 0;
  sampled = {};
}

void Tally::absorb(Tally& other) {
  for (size_t step = 0; step < steps.size(); ++step) {
    steps[step].wavefronts += other.steps[step].wavefronts;
    steps[step].lanes += other.steps[step].lanes;
    other.steps[step] = {};
  }
  work_groups += std::exchange(other.work_groups, 0);
  longest_wavefront = std::max(longest_wavefront, other.longest_wavefront);
  sampled += std::exchange(other.sampled, {});
}

hw::ExecutionCounts Tally::counts(const Launch& launch, const SampleTotals& sample) const {
  hw::ExecutionCounts counts{.work_groups = work_groups,
                             .wavefronts = work_groups * launch.wavefronts,
                             .longest_wavefront = longest_wavefront};
  for (size_t index = 0; index < steps.size(); ++index) {
    const auto [wavefronts, lanes] = steps[index];
    if (wavefronts == 0) continue;
    const Step& step = launch.plan.steps[index];
    counts.cf_instructions += wavefronts * step.cost.cf_instructions;
    counts.alu_groups += wavefronts * step.cost.alu_groups;
    counts.alu_slots += wavefronts * step.cost.alu_slots;
    counts.multiply_adds += wavefronts * step.cost.multiply_adds;
    counts.lds_accesses += wavefronts * step.cost.lds_accesses;
    counts.fetches += wavefronts * step.cost.fetches;
    counts.stores += wavefronts * step.cost.stores;
    counts.memory_waits += wavefronts * step.cost.memory_waits;

    if (step.kind == StepKind::Fetch) {
      for (const BufferFetch& fetch : std::span(launch.fetches).subspan(step.first, step.count)) {
        const u32 bytes = fetch.bound ? fetch.shape.bytes() : kTexelBytes;
        const bool is_sampled = fetch.bound && !fetch.uncached && sample.cached_bytes != 0;
        add_traffic(counts, bytes,
                    is_sampled ? scaled(lanes * bytes, sample.line_bytes, sample.cached_bytes)
                               : lanes * bytes);
      }
    } else if (step.kind == StepKind::Store) {
      const hw::RatWrite& write = launch.plan.stores[step.first].instruction;
      const u32 bytes = is_raw_store(write.op) ? 4 * std::popcount(write.access.mask) : 4;
      if (write.path == hw::CfOp::MemRat) {
        counts.complete_bytes += lanes * bytes;
      } else {
        add_traffic(counts, bytes, lanes * bytes);
      }
    } else if (step.kind == StepKind::ScratchWrite) {
      counts.wide_bytes += lanes * kWideBytes;
    }
  }
  counts.lds_stall_cycles =
      scaled(counts.lds_accesses, sample.lds_stall_cycles, sample.lds_accesses);
  return counts;
}

}  // namespace r600cl::sim
