// A sample of the IR tells how often the code in each loop runs, and the machine code what that
// costs. The timing model turns those counts into cycles.
#include "compiler/backend/tune/cost/cost.h"

#include <cmath>

#include "compiler/abi/worst_case.h"
#include "compiler/backend/tune/cost/traffic.h"

namespace r600cl::backend::tune {
namespace {

// The model takes the tightest limit alone. A card pays a little for the others too.
constexpr double kShareOfOtherLimits = 0.05;
// A wavefront loops as long as its slowest work-item. Twice as many cost about this share more.
constexpr double kImbalance = 0.2;
constexpr u32 kFrameSamples = 19;  // a prime, so that they do not keep to one side

u64 scaled(u64 count, double times) { return std::llround(static_cast<double>(count) * times); }

hw::ExecutionCounts counts_of(const Sample& sample, std::span<const compiler::LoopCounts> code,
                              double Sample::Count::* which, double times) {
  hw::ExecutionCounts total;
  for (size_t i = 0; i < code.size(); ++i) {
    const auto& [all, fetches, _] = sample.levels[i];
    const double runs = times * all.*which / std::max(all.written, 1.0);
    const double fetch_runs = fetches.written > 0 ? times * fetches.*which / fetches.written : runs;
    const hw::ExecutionCounts& written = code[i].counts;
    total.alu_groups += scaled(written.alu_groups, runs);
    total.cf_instructions += scaled(written.cf_instructions, runs);
    total.stores += scaled(written.stores, runs);
    total.fetches += scaled(written.fetches, fetch_runs);
    total.memory_waits += scaled(written.memory_waits, fetch_runs);
  }
  return total;
}

class Estimator {
 public:
  Estimator(const ir::Function& function, const compiler::Variant& code, const hw::Chip& chip,
            const Grid& grid, std::vector<u32> parameters, const Layout& layout)
      : function_(function),
        code_(code),
        chip_(chip),
        grid_(grid),
        layout_(layout),
        parameters_(std::move(parameters)),
        written_(compiler::count_by_loop(code.code, chip)) {
    for (const compiler::Uniform& uniform : code.uniforms)
      parameters_.resize(std::max<size_t>(parameters_.size(), uniform.result + 1));
    compiler::compute_uniforms(code.uniforms, parameters_);
    trips_ = code.time.trips(parameters_);
    for (const auto& [parent, counts] : written_) {
      clause_lengths_.push_back(
          std::max<u64>(divide_up(counts.fetches, std::max<u64>(counts.memory_waits, 1)), 1));
    }
  }

  // For work-groups that are alike.
  double cycles_of_core(OpenBranches open) {
    const Sizes middle{grid_.groups[0] / 2, grid_.groups[1] / 2, grid_.groups[2] / 2};
    // One iteration of each loop tells where a neighbour's accesses lie.
    const std::vector<double> once(trips_.size(), 1);
    std::array<Sample, 3> before;
    for (u32 axis = 0; axis < 3; ++axis) {
      Sizes neighbour = middle;
      if (neighbour[axis]-- > 0) before[axis] = sample_of(neighbour, once, open);
    }
    const Sample sample = sample_of(middle, trips_, open);
    const u32 resident =
        std::max(hw::occupancy(chip_, footprint()) / wavefronts(), 1U) * chip_.simds();
    const double imbalance =
        sample.has_open_loop ? kImbalance * std::log2(volume(layout_.factor)) : 0;
    return cycles_of(sample, expected_traffic(chip_, grid_, middle, sample, before, resident)) *
           (1 + imbalance);
  }

  double cycles_of_frame(OpenBranches open) {
    const u64 count = std::min(grid_.groups[0], kFrameSamples);
    std::vector<Sample> samples;
    for (u64 i = 0; i < count; ++i)
      samples.push_back(
          sample_of({static_cast<u32>(grid_.groups[0] * i / count), 0, 0}, trips_, open));
    const hw::MemoryTraffic traffic = expected_traffic(chip_, grid_, samples);
    double total = 0;
    for (const Sample& sample : samples) total += cycles_of(sample, traffic);
    return total / static_cast<double>(count);
  }

  bool has_met_open_branch() const { return has_met_open_branch_; }

 private:
  u32 items() const { return volume(grid_.local); }
  u32 wavefronts() const { return divide_up(items(), chip_.wave_lanes); }
  hw::WorkGroupFootprint footprint() const {
    return {items(), code_.gprs, code_.stack_size, grid_.local_bytes};
  }

  Sample sample_of(const Sizes& group, std::span<const double> trips, OpenBranches open) {
    Sample sample = sample_work_group({function_, chip_, grid_, parameters_, trips, clause_lengths_,
                                       layout_.is_strided[0] ? 1 : layout_.factor[0], open},
                                      group);
    has_met_open_branch_ = has_met_open_branch_ || sample.has_open_branch;
    return sample;
  }

  // If all work-groups ran as this one does.
  double cycles_of(const Sample& sample, const hw::MemoryTraffic& traffic) const {
    const auto groups = static_cast<double>(volume(grid_.groups));
    hw::ExecutionCounts counts = counts_of(sample, written_, &Sample::Count::run, groups);
    const hw::ExecutionCounts longest = counts_of(sample, written_, &Sample::Count::longest, 1);
    counts.longest_wavefront =
        hw::wavefront_cycles(longest.alu_groups, longest.cf_instructions, longest.memory_waits);
    counts.lds_stall_cycles = std::llround(sample.lds_stall_cycles * groups);
    counts.work_groups = volume(grid_.groups);
    counts.wavefronts = counts.work_groups * wavefronts();

    counts.memory = traffic;
    const double spilled = 2.0 * code_.spills * sizeof(u32) * items();
    hw::MemoryTraffic other =
        hw::streamed(chip_, std::llround(sample.other_bytes + spilled), 0, sizeof(u32));
    other.complete_cycles =
        std::llround(sample.other_complete_cycles / hw::memory_units(chip_).render_back_ends);
    counts.memory.add(other, groups);

    const hw::ModelledTime time = hw::model_time(chip_, footprint(), counts);
    auto cycles = static_cast<double>(time.cycles + hw::kDispatchCycles + 2 * hw::kFlushCycles);
    for (const u64 limit : time.cycles_by_bound) cycles += kShareOfOtherLimits * double(limit);
    return cycles;
  }

  const ir::Function& function_;
  const compiler::Variant& code_;
  const hw::Chip& chip_;
  const Grid& grid_;
  const Layout& layout_;
  std::vector<u32> parameters_;
  std::vector<compiler::LoopCounts> written_;
  std::vector<double> trips_;
  std::vector<u32> clause_lengths_;
  bool has_met_open_branch_ = false;
};

}  // namespace

Cycles expected_cycles(const ir::Function& function, const compiler::Variant& code,
                       const hw::Chip& chip, const Grid& grid, std::vector<u32> parameters,
                       const Layout& layout) {
  Estimator estimator(function, code, chip, grid, std::move(parameters), layout);
  const auto cycles = [&](OpenBranches open) {
    return layout.part == Layout::Part::Frame ? estimator.cycles_of_frame(open)
                                              : estimator.cycles_of_core(open);
  };
  const double most = cycles(OpenBranches::BothArms);
  return {most, estimator.has_met_open_branch() ? cycles(OpenBranches::ShorterArm) : most};
}

}  // namespace r600cl::backend::tune
