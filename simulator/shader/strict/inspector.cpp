#include "simulator/shader/strict/inspector.h"

#include <numeric>

#include <fmt/format.h>

#include "hardware/isa/atomics.h"
#include "simulator/shader/units/fetch.h"
#include "simulator/shader/units/rows.h"
#include "simulator/shader/units/scratch.h"

namespace r600cl::sim {
namespace {

using hw::Rule;

// Reads are remembered only in the first work-groups, as that is slow. In the others, the shuffled
// order of wavefronts soon shows the same fault as a read after a write.
constexpr u64 kWorkGroupsWithRememberedReads = 2;

}  // namespace

void Inspector::start_dispatch(const Launch& launch) {
  launch_ = &launch;
  prepared_twins_ = 0;
  work_groups_started_ = 0;
  twin_lds_.resize(launch.dispatch.lds_dwords + kLdsPaddingDwords);
  if (launch.work_groups == 0) return;
  // Forwards or backwards, and in small strides, which keeps the host's caches of some use.
  first_work_group_ = noise_.below(launch.work_groups);
  work_group_stride_ = 1 + noise_.below(3);
  while (std::gcd(work_group_stride_, launch.work_groups) != 1) ++work_group_stride_;
  const bool is_backwards = noise_.below(2) != 0;
  memory_.start_dispatch(launch, is_backwards ? -work_group_stride_ : work_group_stride_);
  if (is_backwards)
    work_group_stride_ = launch.work_groups - work_group_stride_ % launch.work_groups;
}

u64 Inspector::work_group_at(u64 turn) const {
  return (first_work_group_ + static_cast<unsigned __int128>(turn) * work_group_stride_) %
         launch_->work_groups;
}

void Inspector::start_work_group(u32* lds) {
  const hw::Chip& chip = launch_->chip;
  first_ids_ = {.wave = static_cast<u32>(noise_.below(chip.wave_slots)),
                .simd = static_cast<u32>(noise_.below(chip.simds_per_engine)),
                .engine = static_cast<u32>(noise_.below(chip.shader_engines))};
  noise_.fill({lds, launch_->dispatch.lds_dwords});
  std::ranges::fill(twin_lds_, 0);
  const bool remember_reads = work_groups_started_++ < kWorkGroupsWithRememberedReads;
  lds_races_.start_work_group(launch_->dispatch.lds_dwords, remember_reads);
  memory_.start_work_group(remember_reads);
}

HardwareIds Inspector::hardware_ids(u32 wavefront) const {
  HardwareIds ids = first_ids_;
  ids.wave = (ids.wave + wavefront) % launch_->chip.wave_slots;
  return ids;
}

void Inspector::start_wavefront(Tile& tile) {
  if (tile.number == prepared_twins_) {
    if (twins_.size() == prepared_twins_) twins_.emplace_back();
    twins_[prepared_twins_++].frame.prepare(*launch_);
  }
  Twin& twin = twins_[tile.number];
  const Plan& plan = launch_->plan;
  twin.awake = plan.uses_scratch || !plan.undefined_rows.empty();
  if (!twin.awake) return;
  const auto share = [&](Place from, Place to) {
    std::copy(tile.frame.at(from), tile.frame.at(to), twin.frame.at(from));
  };
  if (plan.reads_hardware_ids) {
    share(place_of_row(row::kHardwareIds), place_of_row(row::kSlotOperands));
  }
  share(place_of_gpr(0), place_of_gpr(2));
  for (const Place row : plan.undefined_rows) {
    noise_.fill({tile.frame.at(row), kLanes});
    std::fill_n(twin.frame.at(row), kLanes, 0);
  }
  if (plan.uses_scratch) {
    tile.frame.scratch.clear();
    twin.frame.scratch.clear();
    twin.acknowledged_scratch.clear();
    twin.unsettled_scratch.clear();
    twin.scratch_garbage = noise_.next() | 1;
  }
}

void Inspector::wake_twin(Tile& tile) {
  Twin& twin = twins_[tile.number];
  if (std::exchange(twin.awake, true)) return;
  std::copy_n(tile.frame.at(0), place_of_row(launch_->plan.rows), twin.frame.at(0));
}

void Inspector::pass_barrier() {
  lds_races_.pass_barrier();
  memory_.pass_barrier();
}

// A lock in either memory may guard data in both.
void Inspector::note_atomic(const Tile& tile, bool has_result) {
  if (launch_->wavefronts == 1) return;
  lds_races_.note_atomic(tile.first_wavefront, has_result);
  memory_.note_atomic(tile.first_wavefront, has_result);
}

void Inspector::start_iteration(Level& loop) const {
  if (loop.iterations_left-- == 0) launch_->refuse(Rule::LoopTrips, "a wavefront starts one more");
}

void Inspector::require_defined(Tile& tile, Place place, LaneMask lanes, const char* what,
                                std::optional<u32> item) {
  Twin& twin = twins_[tile.number];
  if (!twin.awake || is_constant(place)) return;
  lanes &= differing_lanes(launch_->options.vectors, tile.frame.at(place), twin.frame.at(place));
  if (lanes != 0) refuse_undefined(what, lanes, item);
}

void Inspector::refuse_undefined(const char* what, LaneMask lanes, std::optional<u32> item) const {
  launch_->refuse(Rule::UndefinedValue,
                  fmt::format("{} in lane {} depends on something that was never written", what,
                              std::countr_zero(lanes)),
                  item);
}

void Inspector::fetch(Tile& tile, u32 number, LaneMask lanes) {
  const FetchStep& step = launch_->plan.fetches[number];
  if (std::holds_alternative<hw::VertexFetch>(step.instruction))
    return fetch_buffer(tile, number, lanes);
  if (std::holds_alternative<hw::ScratchRead>(step.instruction))
    return fetch_scratch(tile, step, lanes);

  const auto& instruction = std::get<hw::TextureFetch>(step.instruction);
  const auto& texture = launch_->textures[step.resource];
  // A query of the size reads no texel.
  if (texture && instruction.op != hw::TexOp::GetTextureResinfo)
    memory_.check_texture(*texture, step.item);
  fetch_from_texture(*launch_, step, tile.frame.at(0), lanes);
  Twin& twin = twins_[tile.number];
  if (!twin.awake) return;
  // Which coordinates count depends on the texture and the opcode, so the twin tells.
  fetch_from_texture(*launch_, step, twin.frame.at(0), lanes);
  for (u32 channel = 0; channel < hw::kChannels; ++channel) {
    if (instruction.dst.select[channel] > hw::Select::W) continue;
    require_defined(tile, step.destination + place_of_row(channel), lanes, "a coordinate",
                    step.item);
  }
}

void Inspector::fetch_buffer(Tile& tile, u32 number, LaneMask lanes) {
  const FetchStep& step = launch_->plan.fetches[number];
  const auto& instruction = std::get<hw::VertexFetch>(step.instruction);
  const Place index = launch_->fetches[number].indices;
  LaneMask undefined = 0;
  if (instruction.op == hw::VertexOp::Fetch) {
    require_defined(tile, index, lanes, "the address", step.item);
    undefined = memory_.check_fetch(tile.first_wavefront, launch_->fetches[number],
                                    tile.frame.at(index), lanes, step.item);
  }
  fetch_from_buffer(*launch_, number, tile.frame.at(0), lanes);
  if (undefined != 0) wake_twin(tile);
  if (!twins_[tile.number].awake) return;
  for (u32 channel = 0; channel < hw::kChannels; ++channel) {
    if (instruction.dst.select[channel] > hw::Select::One) continue;
    u32* fetched = tile.frame.at(step.destination + place_of_row(channel));
    u32* twin = twins_[tile.number].frame.at(step.destination + place_of_row(channel));
    copy_lanes(launch_->options.vectors, twin, fetched, lanes);
    for (const u32 lane : LanesOf{undefined}) {
      fetched[lane] = noise_.next();
      twin[lane] = 0;
    }
  }
}

void Inspector::store(Tile& tile, const Store& store) {
  const StoreStep& step = store.step;
  require_defined(tile, step.index, store.lanes, "the address");
  if (launch_->rats[step.rat].is_image) {
    require_defined(tile, step.index + place_of_row(1), store.lanes, "the row");
  }
  if (returns(step.instruction.op) && !launch_->rats[step.rat].returns.empty()) {
    require_defined(tile, step.data + place_of_row(hw::kReturnSlotChannel), store.lanes,
                    "the return slot");
  }
  const hw::RatOp op = step.instruction.op;
  if (is_atomic(op)) note_atomic(tile, returns(op));
  const HardwareIds ids = hardware_ids(tile.first_wavefront);
  memory_.issue(tile.first_wavefront, ids.engine * launch_->chip.wave_slots + ids.wave, store);
}

void Inspector::write_scratch(Tile& tile, const ScratchStep& step, LaneMask lanes) {
  const hw::MemoryAccess& access = step.instruction.access;
  Twin& twin = twins_[tile.number];
  if (access.indexed) require_defined(tile, step.index, lanes, "the address");
  sim::write_scratch(*launch_, step, tile.frame, lanes, twin.scratch_garbage);
  sim::write_scratch(*launch_, step, twin.frame, lanes);
  for (const u32 lane : LanesOf{lanes}) {
    const std::pair written{scratch_element(step, tile.frame, lane), lane};
    twin.unsettled_scratch.insert(written);
    if (access.acknowledge && access.mark) twin.acknowledged_scratch.insert(written);
  }
}

void Inspector::fetch_scratch(Tile& tile, const FetchStep& step, LaneMask lanes) {
  const auto& read = std::get<hw::ScratchRead>(step.instruction);
  Twin& twin = twins_[tile.number];
  if (read.indexed)
    require_defined(tile, step.source + place_of_row(read.src_chan), lanes, "the address",
                    step.item);
  for (const u32 lane : LanesOf{lanes}) {
    const u32 element = scratch_element(step, tile.frame, lane);
    if (twin.unsettled_scratch.contains({element, lane})) {
      launch_->refuse(
          Rule::StaleRead,
          fmt::format("the write of scratch element {} has not been waited for", element),
          step.item);
    }
  }
  read_scratch(*launch_, step, tile.frame, lanes, twin.scratch_garbage);
  read_scratch(*launch_, step, twin.frame, lanes);
}

void Inspector::wait_for_acknowledgements(Tile& tile, u32 may_remain) {
  memory_.wait(tile.first_wavefront, may_remain);
  if (may_remain != 0 || !launch_->plan.uses_scratch) return;
  Twin& twin = twins_[tile.number];
  for (const auto& written : twin.acknowledged_scratch) twin.unsettled_scratch.erase(written);
  twin.acknowledged_scratch.clear();
}

}  // namespace r600cl::sim
