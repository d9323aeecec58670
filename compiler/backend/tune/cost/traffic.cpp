// Each instruction's addresses are taken to move by a fixed step from one work-group to the next.
// That gives the accesses of two generations of work-groups, for the model of the memory system.
// Each loop's are replayed apart, as each stands for a different number of iterations.
#include "compiler/backend/tune/cost/traffic.h"

#include <map>

#include "hardware/memory/memory_system.h"

namespace r600cl::backend::tune {
namespace {

using hw::kLineBytes;
using hw::LineRequest;
using Wavefronts = std::vector<std::vector<LineRequest>>;

// Of one replay. More would take long, and tell little more.
constexpr size_t kMaxRequests = 400'000;

// An access, as any work-group makes it.
class Pattern {
 public:
  Pattern(const SampledAccess& access, const std::array<i64, 3>& steps)
      : access_(access), steps_(steps) {}

  u32 wavefront() const { return access_.wavefront; }

  void append_to(std::vector<LineRequest>& out, const std::array<i64, 3>& distance) {
    i64 shift = 0;
    for (u32 axis = 0; axis < 3; ++axis) shift += steps_[axis] * distance[axis];
    const u32 phase = shift & (kLineBytes - 1);
    std::vector<LineRequest>& requests = by_phase_[phase];
    if (requests.empty()) {
      std::vector<u64> addresses = access_.addresses;
      for (u64& address : addresses) address += phase;
      hw::add_access(requests, access_.first, addresses, access_.bytes);
    }
    for (LineRequest request : requests) {
      request.line += (shift - phase) / kLineBytes;
      out.push_back(request);
    }
  }

 private:
  const SampledAccess& access_;
  std::array<i64, 3> steps_;
  std::map<u32, std::vector<LineRequest>> by_phase_;
};

using FirstAccesses = std::map<const ir::Instruction*, const SampledAccess*>;

FirstAccesses first_accesses(const Sample& sample) {
  FirstAccesses firsts;
  for (const SampledAccess& access : sample.accesses) firsts.emplace(access.instruction, &access);
  return firsts;
}

std::map<size_t, std::vector<Pattern>> patterns_by_level(const Sample& sample,
                                                         const std::array<Sample, 3>& before) {
  const FirstAccesses own = first_accesses(sample);
  std::array<FirstAccesses, 3> theirs;
  std::ranges::transform(before, theirs.begin(), first_accesses);
  std::map<size_t, std::vector<Pattern>> levels;
  for (const SampledAccess& access : sample.accesses) {
    std::array<i64, 3> steps{};
    for (u32 axis = 0; axis < 3; ++axis) {
      const auto found = theirs[axis].find(access.instruction);
      if (found == theirs[axis].end()) continue;
      steps[axis] = static_cast<i32>(own.at(access.instruction)->addresses.front() -
                                     found->second->addresses.front());
    }
    levels[access.level].emplace_back(access, steps);
  }
  return levels;
}

// The window's accesses stand for `lane_accesses`.
void add_replay(const hw::Chip& chip, hw::RequestWindow window, const Wavefronts& wavefronts,
                double lane_accesses, hw::MemoryTraffic& total) {
  window.wavefronts.assign(wavefronts.begin(), wavefronts.end());
  hw::SampledTraffic replayed;
  hw::replay(chip, window, replayed);
  total.add(replayed.traffic,
            lane_accesses / static_cast<double>(std::max<u64>(replayed.lanes, 1)));
}

}  // namespace

hw::MemoryTraffic expected_traffic(const hw::Chip& chip, const Grid& grid, const Sizes& group,
                                   const Sample& sample, const std::array<Sample, 3>& before,
                                   u64 resident) {
  const u64 all = volume(grid.groups);
  const u64 count = std::min(all, 2 * resident);
  const u64 first = (all - count) / 2;
  const hw::RequestWindow window{.per_group = divide_up<u32>(volume(grid.local), chip.wave_lanes),
                                 .generation = resident,
                                 .warm_up = count < all ? resident : 0};
  hw::MemoryTraffic total;
  for (auto& [level, patterns] : patterns_by_level(sample, before)) {
    Wavefronts wavefronts(count * window.per_group);
    for (u64 i = 0; i < count; ++i) {
      std::array<i64, 3> distance{};
      u64 rest = first + i;
      for (u32 axis = 0; axis < 3; rest /= grid.groups[axis++])
        distance[axis] = static_cast<i64>(rest % grid.groups[axis]) - group[axis];
      for (Pattern& pattern : patterns) {
        std::vector<LineRequest>& requests = wavefronts[i * window.per_group + pattern.wavefront()];
        if (requests.size() < kMaxRequests / wavefronts.size())
          pattern.append_to(requests, distance);
      }
    }
    add_replay(chip, window, wavefronts,
               sample.levels[level].lane_accesses * static_cast<double>(all), total);
  }
  return total;
}

hw::MemoryTraffic expected_traffic(const hw::Chip& chip, const Grid& grid,
                                   std::span<const Sample> samples) {
  const hw::RequestWindow window{.per_group = divide_up<u32>(volume(grid.local), chip.wave_lanes),
                                 .generation = samples.size()};
  const double stands_for =
      static_cast<double>(volume(grid.groups)) / static_cast<double>(samples.size());
  hw::MemoryTraffic total;
  for (size_t level = 0; level < samples.front().levels.size(); ++level) {
    Wavefronts wavefronts(samples.size() * window.per_group);
    double lane_accesses = 0;
    for (size_t i = 0; i < samples.size(); ++i) {
      lane_accesses += samples[i].levels[level].lane_accesses * stands_for;
      for (const SampledAccess& access : samples[i].accesses) {
        if (access.level != level) continue;
        hw::add_access(wavefronts[i * window.per_group + access.wavefront], access.first,
                       access.addresses, access.bytes);
      }
    }
    add_replay(chip, window, wavefronts, lane_accesses, total);
  }
  return total;
}

}  // namespace r600cl::backend::tune
