#include "runtime/gpu/vram_residency.h"

#include <algorithm>
#include <vector>

namespace r600cl::runtime {
namespace {

using winsys::Domain;

// Other programs, and a suspend, evict our slabs without a word.
constexpr std::chrono::milliseconds kSurveyInterval{100};

// A slab that so many commands have not used makes way for one that they do use.
constexpr u64 kCommandsUntilIdle = 256;

}  // namespace

VramResidency::VramResidency(const winsys::Device& device)
    : device_(device), largest_slab_(device.info().vram_bytes) {}

VramResidency::Position VramResidency::add(SharedObject memory) {
  Slab slab{.memory = std::move(memory), .last_use = commands_};
  const u64 bytes = slab.memory->size();
  try {
    slab.in_vram = slab.memory->current_domain() == Domain::Vram;
  } catch (const winsys::KernelError&) {
    slab.in_vram = true;  // the next survey will tell
  }
  if (slab.in_vram) {
    largest_slab_ = std::max(largest_slab_, bytes);
  } else {
    // Nothing but pinned objects can have been in its way.
    slab.failed_beside = 0;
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

void VramResidency::settle() noexcept try {
  ++commands_;
  const auto now = std::chrono::steady_clock::now();
  if (!std::exchange(has_changed_, false) && now - settled_at_ < kSurveyInterval) return;
  settled_at_ = now;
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
} catch (const winsys::KernelError&) {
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
// for it, so this ends. False if one has failed for the first time beside those.
bool VramResidency::promote(std::span<Slab* const> slabs) {
  bool succeeded = true;
  std::vector<winsys::Relocation> listed;
  u64 listed_bytes = 0;
  for (Slab* slab : slabs) {
    if (!slab->in_vram && listed_bytes < slab->failed_beside) {
      listed.push_back(slab->memory->relocation_in(Domain::Vram));
      place_objects(device_, listed);
      listed.pop_back();
      survey();
      slab->failed_beside = slab->in_vram ? UINT64_MAX : listed_bytes;
      succeeded = succeeded && (slab->in_vram || listed_bytes == 0);
    }
    if (!slab->in_vram) continue;
    listed.push_back(slab->memory->relocation(false));
    listed_bytes += slab->memory->size();
  }
  return succeeded;
}

// The larger slabs may lie so that the room between them is in pieces.
void VramResidency::repack(std::span<Slab* const> slabs) {
  u64 bytes = 0;
  for (const Slab* slab : slabs) bytes += slab->memory->size();
  if (bytes > available_bytes()) return;
  for (Slab* slab : slabs) {
    if (slab->in_vram) place_objects(device_, std::array{slab->memory->relocation_in(Domain::Gtt)});
    if (slab->failed_beside != 0) slab->failed_beside = UINT64_MAX;
  }
  survey();
  promote(slabs);
}

}  // namespace r600cl::runtime
