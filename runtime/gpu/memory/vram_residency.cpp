#include "runtime/gpu/memory/vram_residency.h"

#include <algorithm>
#include <vector>

namespace r600cl::runtime {
namespace {

using winsys::Domain;

// Other programs, and a suspend, evict our slabs without a word.
constexpr std::chrono::milliseconds kSurveyInterval{100};

// A slab that so many commands have not used makes way for one that they do use.
constexpr u64 kCommandsUntilIdle = 256;

void evict(const winsys::Device& device, const VramResidency::Slab& slab) {
  place_objects(device, std::array{slab.memory->relocation_in(Domain::Gtt)});
}

}  // namespace

VramResidency::VramResidency(const winsys::Device& device)
    : device_(device), largest_slab_(device.info().vram_bytes) {}

VramResidency::Position VramResidency::add(SharedObject memory) {
  Slab slab{.memory = std::move(memory), .last_use = commands_};
  const u64 bytes = slab.memory->size();
  try {
    slab.in_vram = slab.memory->current_domain() == Domain::Vram;
  } catch (const winsys::DrmError&) {
    slab.in_vram = true;  // the next survey will tell
  }
  if (slab.in_vram) {
    largest_slab_ = std::max(largest_slab_, bytes);
  } else {
    // Nothing but pinned objects can have been in its way.
    slab.too_little_room = device_.info().vram_bytes;
    largest_slab_ = std::min(largest_slab_, bytes / 4 * 3);
  }
  has_changed_ = true;
  return slabs_.insert(slabs_.end(), std::move(slab));
}

void VramResidency::remove(Position slab) noexcept {
  slabs_.erase(slab);
  has_changed_ = true;
}

void VramResidency::note_use(Position slab) noexcept {
  has_changed_ = has_changed_ || !is_in_use(*slab);
  slab->last_use = commands_;
}

bool VramResidency::is_in_use(const Slab& slab) const {
  return commands_ - slab.last_use < kCommandsUntilIdle;
}

void VramResidency::rebalance() noexcept try {
  ++commands_;
  const auto now = std::chrono::steady_clock::now();
  if (!std::exchange(has_changed_, false) && now - rebalanced_at_ < kSurveyInterval) return;
  rebalanced_at_ = now;
  survey();

  std::vector<Slab*> in_use;
  for (Slab& slab : slabs_) {
    if (is_in_use(slab)) in_use.push_back(&slab);
  }
  std::ranges::stable_sort(in_use, std::greater{},
                           [](const Slab* slab) { return slab->memory->size(); });
  if (!promote(in_use)) repack(in_use);
} catch (const std::exception&) {
  return;
}

u64 VramResidency::available_bytes() noexcept try {
  if (!available_bytes_) survey();
  return *available_bytes_;
} catch (const winsys::DrmError&) {
  return device_.info().vram_bytes;
}

void VramResidency::survey() {
  const u64 all = device_.info().vram_bytes;
  u64 available = all - std::min(all, device_.bytes_in(Domain::Vram));
  for (Slab& slab : slabs_) {
    slab.in_vram = slab.memory->current_domain() == Domain::Vram;
    if (slab.in_vram) available += slab.memory->size();
  }
  available_bytes_ = available;
}

// The slabs come largest first. Each is listed with the larger ones, which Linux then cannot evict
// for it, so this ends. False if one failed to move in while larger ones were there, which
// repacking may cure.
bool VramResidency::promote(std::span<Slab* const> slabs) {
  bool succeeded = true;
  std::vector<winsys::Relocation> listed;
  u64 listed_bytes = 0;
  for (Slab* slab : slabs) {
    const auto room = [&] { return available_bytes() - std::min(available_bytes(), listed_bytes); };
    const std::optional<u64> before = slab->too_little_room;
    if (!slab->in_vram && (!before || room() > *before + slab->memory->size() / 8)) {
      clear_the_way(*slab, listed);
      listed.push_back(slab->memory->relocation_in(Domain::Vram));
      place_objects(device_, listed);
      listed.pop_back();
      survey();
      slab->too_little_room = slab->in_vram ? std::nullopt : std::optional(room());
      succeeded = succeeded && (slab->in_vram || listed_bytes == 0);
    }
    if (!slab->in_vram) continue;
    listed.push_back(slab->memory->relocation(false));
    listed_bytes += slab->memory->size();
  }
  return succeeded;
}

// To make room for this slab, Linux would evict others into the GART, and fail if the slab itself
// is in their way there. Evicted on their own, they push it out to system memory.
void VramResidency::clear_the_way(const Slab& slab, std::span<const winsys::Relocation> staying) {
  const u64 bytes = slab.memory->size();
  const winsys::DeviceInfo& info = device_.info();
  const u64 free_bytes =
      info.vram_bytes - std::min(info.vram_bytes, device_.bytes_in(Domain::Vram));
  const u64 holes = std::ranges::count(slabs_, true, &Slab::in_vram) + 1;
  if (free_bytes / holes >= bytes) return;

  for (const Slab& other : slabs_) {
    const bool fits_on_one_side = other.memory->size() <= (info.gart_bytes - bytes) / 2;
    const bool stays =
        std::ranges::count(staying, other.memory->handle(), &winsys::Relocation::handle) > 0;
    if (other.in_vram && !fits_on_one_side && !stays) evict(device_, other);
  }
}

// The larger slabs may lie so that the room between them is in pieces.
void VramResidency::repack(std::span<Slab* const> slabs) {
  u64 bytes = 0;
  for (const Slab* slab : slabs) bytes += slab->memory->size();
  if (bytes > available_bytes()) return;
  for (Slab* slab : slabs) {
    if (slab->in_vram) evict(device_, *slab);
    if (slab->too_little_room < available_bytes()) slab->too_little_room.reset();
  }
  survey();
  promote(slabs);
}

}  // namespace r600cl::runtime
