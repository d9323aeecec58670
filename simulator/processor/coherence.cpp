#include "simulator/processor/coherence.h"

#include <algorithm>

#include "hardware/pm4/registers.h"

namespace r600cl::sim {
namespace {

namespace pm4 = hw::pm4;
namespace coher = pm4::cp_coher_cntl;
using hw::Rule;

bool any_overlaps(const std::vector<AddressRange>& ranges, AddressRange range) {
  return std::ranges::any_of(ranges, [&](AddressRange other) { return other.overlaps(range); });
}

// A bit for each RAT that a SURFACE_SYNC names.
u32 named_rats(u32 actions) {
  return coher::kColor0To7.get(actions) | coher::kColor8To11.get(actions) << pm4::kMaskedRatCount;
}

// These travel down the pipeline with the work, or act on the command processor itself.
bool may_change_while_busy(u32 address) {
  return address == pm4::kWaitUntil.address || address == pm4::kVgtPrimitiveType.address ||
         address == pm4::kVgtNumIndices.address ||
         (address >= pm4::kVgtComputeStart.first &&
          address <= pm4::kVgtComputeThreadGroupSize.address);
}

}  // namespace

void Coherence::require_landed(AddressRange range, std::string_view user) const {
  options_.require(!any_overlaps(transfer_writes_, range), Rule::MissingFlush,
                   "{} uses memory that a CP_DMA without CP_SYNC may still be writing", user);
  for (const ShaderWrite& write : shader_writes_) {
    options_.require(
        !write.range.overlaps(range), Rule::MissingFlush,
        "{} uses memory that an earlier dispatch wrote through RAT {}, with no {}", user, write.rat,
        !write.ended           ? "wait for that dispatch"
        : !write.flush_started ? "CACHE_FLUSH_AND_INV event since"
                               : "SURFACE_SYNC of that RAT after the wait and the event");
  }
}

void Coherence::land(AddressRange range) {
  for (Staleness& cache : stale_) {
    if (!cache.everywhere) cache.ranges.push_back(range);
  }
}

void Coherence::shader_reads(AddressRange range, Cache cache, std::string_view what) {
  require_landed(range, what);
  declared_reads_.push_back(range);
  if (cache == Cache::None) return;
  const Staleness& stale = stale_.at(static_cast<size_t>(cache));
  options_.require(!stale.everywhere && !any_overlaps(stale.ranges, range), Rule::MissingInvalidate,
                   "{} is read with no SURFACE_SYNC of the {} cache since {}", what,
                   cache == Cache::Texture ? "texture" : "shader",
                   stale.everywhere ? "the submission began" : "it was written");
}

void Coherence::shader_writes(AddressRange range, u32 rat, bool cacheless) {
  require_landed(range, "a RAT");
  options_.require(!any_overlaps(shader_reads_, range) && !any_overlaps(transfer_reads_, range),
                   Rule::MissingFlush,
                   "RAT {} covers memory that earlier work may still be reading", rat);
  declared_writes_.push_back({.range = range, .rat = rat, .cacheless = cacheless});
}

void Coherence::start_dispatch() {
  shader_reads_.insert(shader_reads_.end(), declared_reads_.begin(), declared_reads_.end());
  shader_writes_.insert(shader_writes_.end(), declared_writes_.begin(), declared_writes_.end());
  declared_reads_.clear();
  declared_writes_.clear();
  dispatches_may_run_ = true;
  has_dispatched_ = true;
  state_allocated_ = needs_clear_state_ = chip_.is_cayman();
}

void Coherence::transfer(std::optional<AddressRange> source, AddressRange destination, bool sync) {
  if (source) {
    require_landed(*source, "the copy");
    transfer_reads_.push_back(*source);
  }
  // Transfers write in order, so only shaders can be overtaken here.
  const bool shaders_write = std::ranges::any_of(
      shader_writes_, [&](const ShaderWrite& write) { return write.range.overlaps(destination); });
  options_.require(!shaders_write && !any_overlaps(shader_reads_, destination), Rule::MissingFlush,
                   "the destination is in use by a dispatch that has not been {}",
                   shaders_write ? "waited for and flushed" : "waited for");
  transfer_writes_.push_back(destination);
  if (sync) wait_for_transfers();
}

void Coherence::write_config_register(u32 address) const {
  if ((!graphics_may_run_ && !dispatches_may_run_) || may_change_while_busy(address)) return;
  options_.require(false, Rule::MissingFlush, "{} changes while {} may be running",
                   pm4::register_name(address),
                   dispatches_may_run_ ? "a dispatch" : "another program's drawing");
}

void Coherence::write_completion_word(bool flushes) const {
  options_.require(transfer_writes_.empty(), Rule::MissingFlush,
                   "the word may be written before a CP_DMA without CP_SYNC has ended");
  options_.require(flushes || shader_writes_.empty(), Rule::MissingFlush,
                   "the word may be written before what a dispatch stored");
}

void Coherence::wait_for_dispatches() {
  prefetcher_may_lead_ |= dispatches_may_run_;
  dispatches_may_run_ = false;
  shader_reads_.clear();
  for (ShaderWrite& write : shader_writes_) write.ended = true;
}

void Coherence::wait_for_transfers() {
  prefetcher_may_lead_ |= !transfer_writes_.empty();
  for (const AddressRange range : transfer_writes_) land(range);
  transfer_reads_.clear();
  transfer_writes_.clear();
}

void Coherence::flush_color_caches() {
  for (ShaderWrite& write : shader_writes_) write.flush_started = true;
}

void Coherence::surface_sync(u32 actions) {
  // Cayman's prefetcher carries it out, unless told otherwise, as Linux does for its own.
  options_.require(
      !chip_.is_cayman() || !prefetcher_may_lead_ || coher::kEngineMe.as<bool>(actions),
      Rule::PrefetcherAhead, "it may overtake the wait for a dispatch or a CP_DMA");
  const u32 rats = named_rats(actions);
  needs_clear_state_ = chip_.is_cayman() && has_dispatched_;
  options_.require((rats == 0 && !coher::kDepthTarget.as<bool>(actions)) || !state_allocated_,
                   Rule::MissingFlush,
                   "after a dispatch, {} needs DEALLOC_STATE before a SURFACE_SYNC of RATs",
                   chip_.name);
  std::erase_if(shader_writes_, [&](const ShaderWrite& write) {
    const bool lands = write.ended && write.flush_started && (rats >> write.rat & 1) != 0 &&
                       coher::kColorCache.as<bool>(actions);
    options_.require(
        !lands || !write.cacheless ||
            (coher::kDepthCache.as<bool>(actions) && coher::kExportCache.as<bool>(actions)),
        Rule::CachelessSync, "it lacks DB_ACTION or SMX_ACTION");
    if (lands) land(write.range);
    return lands;
  });
  const auto invalidate = [&](Cache cache, const pm4::Field& action) {
    if (action.as<bool>(actions)) stale_.at(static_cast<size_t>(cache)) = {.everywhere = false};
  };
  invalidate(Cache::Texture, coher::kTextureCache);
  invalidate(Cache::Shader, coher::kShaderCache);
}

void Coherence::deallocate_state() {
  options_.require(!dispatches_may_run_, Rule::MissingFlush,
                   "DEALLOC_STATE comes before the wait for its dispatch");
  state_allocated_ = false;
}

void Coherence::end_submission() const {
  const char* lack = dispatches_may_run_         ? "a wait for its last dispatch"
                     : !shader_writes_.empty()   ? "a flush of what its dispatches stored"
                     : !transfer_writes_.empty() ? "CP_SYNC on its last CP_DMA"
                     : state_allocated_          ? "DEALLOC_STATE"
                                                 : nullptr;
  options_.require(lack == nullptr, Rule::MissingFlush, "the submission ends without {}", lack);
  options_.require(!needs_clear_state_, Rule::ClearState, "the submission ends without it");
}

}  // namespace r600cl::sim
