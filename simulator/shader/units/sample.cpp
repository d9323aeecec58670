#include "simulator/shader/units/sample.h"

#include <algorithm>

#include "hardware/timing.h"

namespace r600cl::sim {
namespace {

using hw::kLineBytes;

constexpr u64 kWorkGroupsPerSample = 256;
constexpr u32 kAccessesPerWavefront = 128;
constexpr u32 kFreeTurns = 2;  // the cycles that half a wavefront spends in the ALU anyway

// Different dwords of one bank take turns. So do atomics on one dword.
u32 turns_for(std::initializer_list<const u32*> accesses, LaneMask lanes, u32 banks,
              bool is_atomic) {
  std::array<std::array<u32, 2 * hw::kMaxLocalBanks>, hw::kMaxLocalBanks> dwords;
  std::array<u32, hw::kMaxLocalBanks> turns{};
  for (const u32* addresses : accesses) {
    for (const u32 lane : LanesOf{lanes}) {
      const u32 dword = addresses[lane] / 4;
      const u32 bank = dword & (banks - 1);
      const auto seen = std::span(dwords[bank]).first(turns[bank]);
      if (is_atomic || std::ranges::find(seen, dword) == seen.end())
        dwords[bank][turns[bank]++] = dword;
    }
  }
  return std::max(std::ranges::max(turns), kFreeTurns);
}

}  // namespace

SampleTotals& SampleTotals::operator+=(const SampleTotals& other) {
  lds_accesses += other.lds_accesses;
  lds_stall_cycles += other.lds_stall_cycles;
  cached_bytes += other.cached_bytes;
  line_bytes += other.line_bytes;
  return *this;
}

// Work-groups at the edge of a range are untypical.
bool AccessSample::includes(const Launch& launch, u64 work_group) {
  return work_group % kWorkGroupsPerSample ==
         std::min(launch.work_groups, kWorkGroupsPerSample) * 3 / 7;
}

void AccessSample::start_work_group(const Launch& launch) {
  chip_ = &launch.chip;
  is_traced_ = launch.dispatch.traces_memory;
  taken_ = {};
  lines_.clear();
  totals_ = {};
}

LaneMask AccessSample::take(LaneMask lanes) {
  for (u32 first = 0, wavefront = first_wavefront_; first < kLanes;
       first += chip_->wave_lanes, ++wavefront) {
    const LaneMask own = first_lanes(chip_->wave_lanes) << first;
    if ((lanes & own) == 0) continue;
    if (taken_[wavefront] == kAccessesPerWavefront) {
      lanes &= ~own;
    } else {
      ++taken_[wavefront];
    }
  }
  return lanes;
}

// As many lanes as there are banks are served together. Only 32 banks serve both halves of a pair
// at once.
void AccessSample::note_lds(u32 alu_group, const u32* addresses, LaneMask lanes, bool is_atomic) {
  if (!is_traced_) lanes = take(lanes);
  if (lanes == 0) return;
  const u32 banks = chip_->budget_lanes() / 2;
  const bool is_second = std::exchange(latest_alu_group_, alu_group) == alu_group;
  for (u32 first = 0; first < kLanes; first += banks) {
    const LaneMask together = lanes & first_lanes(banks) << first;
    const auto turns = [&](std::initializer_list<const u32*> accesses) {
      return together != 0 ? turns_for(accesses, together, banks, is_atomic) : 0;
    };
    if (is_second && banks == hw::kMaxLocalBanks) {
      const u32* earlier = latest_addresses_.data();
      totals_.lds_stall_cycles += turns({earlier, addresses}) - turns({earlier});
    } else if (together != 0) {
      totals_.lds_stall_cycles += turns({addresses}) - (is_second ? 0 : kFreeTurns);
    }
    const bool starts_wavefront = first % chip_->wave_lanes == 0;
    if (starts_wavefront && (lanes >> first & first_lanes(chip_->wave_lanes)) != 0)
      ++totals_.lds_accesses;
  }
  std::copy_n(addresses, kLanes, latest_addresses_.begin());
}

void AccessSample::note_fetch(const BufferFetch& fetch, const u32* indices, LaneMask lanes) {
  if (!fetch.bound || fetch.uncached) return;
  for (const u32 lane : LanesOf{take(lanes)}) {
    const uintptr_t line =
        (reinterpret_cast<uintptr_t>(fetch.memory.data()) + fetch.address(indices[lane])) /
        kLineBytes;
    if (lines_.empty() || lines_.back() != line) lines_.push_back(line);
    totals_.cached_bytes += fetch.shape.bytes();
  }
}

SampleTotals AccessSample::totals() {
  std::ranges::sort(lines_);
  lines_.erase(std::ranges::unique(lines_).begin(), lines_.end());
  totals_.line_bytes = lines_.size() * kLineBytes;
  return totals_;
}

}  // namespace r600cl::sim
