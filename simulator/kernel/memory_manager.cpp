#include "simulator/kernel/memory_manager.h"

#include <algorithm>
#include <cerrno>

#include <radeon_drm.h>

#include "simulator/kernel/error.h"

namespace r600cl::sim {
namespace {

constexpr u32 kVram = RADEON_GEM_DOMAIN_VRAM;
constexpr u32 kGtt = RADEON_GEM_DOMAIN_GTT;

constexpr u64 kGartBytes = 1 * kGiB;        // the default of radeon.gartsize
constexpr u64 kApertureBytes = 256 * kMiB;  // PCI BAR 0

// What the kernel pins: the GART's table and a console in VRAM; rings and the pool of command
// buffers in the GART.
constexpr u64 kPinnedVramBytes = 10 * kMiB;
constexpr u64 kPinnedGartBytes = 2 * kMiB + 336 * kKiB;

}  // namespace

GemObject::~GemObject() {
  const std::lock_guard lock(manager_.mutex_);
  manager_.evict(*this);
}

MemoryManager::MemoryManager(const hw::Chip& chip)
    : vram_{.domain = kVram, .begin = kPinnedVramBytes, .end = chip.board.vram_mib * kMiB},
      gart_{.domain = kGtt, .begin = kPinnedGartBytes, .end = kGartBytes},
      visible_end_(std::min(kApertureBytes, vram_.end)) {}

std::shared_ptr<GemObject> MemoryManager::create(u64 bytes, u32 domains, u32 flags) {
  if (bytes == 0) throw IoctlError(EINVAL);
  // Objects leave VRAM through the GART, so that limits them all.
  if (bytes > gart_bytes()) throw IoctlError(ENOMEM);
  auto object = std::make_shared<GemObject>(*this, round_up(bytes, kPageBytes), domains, flags);

  const std::lock_guard lock(mutex_);
  object->last_use_ = ++now_;
  if (!place(*object, areas_for(*object, domains)) && domains == kVram) {
    place(*object, areas_for(*object, kGtt));
  }
  return object;
}

std::vector<Window> MemoryManager::make_resident(std::span<const ListedObject> objects, u64 shift) {
  std::vector<Window> windows;
  windows.reserve(objects.size());
  const std::lock_guard lock(mutex_);
  ++now_;
  for (const ListedObject& listed : objects) listed.object->last_use_ = now_;

  for (const bool written : {true, false}) {  // written objects have the first choice
    for (const ListedObject& listed : objects) {
      GemObject& object = *listed.object;
      if (listed.written != written || (object.domain_ & listed.domains) != 0) continue;
      if (place(object, areas_for(object, listed.domains))) continue;
      const bool in_gart = listed.domains == kVram &&
                           (object.domain_ == kGtt || place(object, areas_for(object, kGtt)));
      if (!in_gart) throw IoctlError(ENOMEM);
    }
  }
  for (const ListedObject& listed : objects) {
    const GemObject& object = *listed.object;
    const bool in_vram = object.domain_ == kVram;
    windows.push_back({.address = shift + object.offset_ + (in_vram ? 0 : vram_.end),
                       .memory = object.memory(),
                       .writable = listed.written,
                       .in_vram = in_vram});
  }
  return windows;
}

void MemoryManager::make_visible(GemObject& object) {
  const std::lock_guard lock(mutex_);
  object.last_use_ = ++now_;
  if (object.domain_ != kVram || object.offset_ + object.size() <= visible_end_) return;
  const Area visible{&vram_, vram_.begin, visible_end_};
  if (!place(object, {&visible, 1})) place(object, areas_for(object, kGtt));
}

u32 MemoryManager::domain_of(const GemObject& object) const {
  const std::lock_guard lock(mutex_);
  return object.domain_ != 0 ? object.domain_ : RADEON_GEM_DOMAIN_CPU;
}

u64 MemoryManager::bytes_in(u32 domain) const {
  const std::lock_guard lock(mutex_);
  u64 bytes = 0;
  for (const auto& [offset, object] : (domain == kVram ? vram_ : gart_).residents) {
    bytes += object->size();
  }
  return bytes;
}

void MemoryManager::spoil_vram() noexcept {
  const std::lock_guard lock(mutex_);
  for (const auto& [offset, object] : vram_.residents) object->pages_.spoil();
}

std::vector<MemoryManager::Area> MemoryManager::areas_for(const GemObject& object, u32 domains) {
  std::vector<Area> areas;
  if ((domains & kVram) != 0) {
    if ((object.flags_ & RADEON_GEM_NO_CPU_ACCESS) != 0) {
      areas.push_back({&vram_, visible_end_, vram_.end});
    }
    const bool stays_visible = (object.flags_ & RADEON_GEM_CPU_ACCESS) != 0;
    areas.push_back({&vram_, vram_.begin, stays_visible ? visible_end_ : vram_.end});
  }
  if ((domains & kGtt) != 0) areas.push_back({&gart_, gart_.begin, gart_.end});
  return areas;
}

bool MemoryManager::place(GemObject& object, std::span<const Area> areas) {
  for (const Area& area : areas) {
    if (move_into_gap(object, area)) return true;
  }
  for (const Area& area : areas) {
    while (object.size() <= area.end - area.begin && evict_one(area)) {
      if (move_into_gap(object, area)) return true;
    }
  }
  return false;
}

bool MemoryManager::move_into_gap(GemObject& object, const Area& area) {
  u64 gap = area.begin;
  for (const auto& [offset, resident] : area.heap->residents) {
    if (offset >= gap + object.size()) break;
    gap = std::max(gap, offset + resident->size());
  }
  if (gap + object.size() > area.end) return false;
  area.heap->residents.emplace(gap, &object);
  evict(object);
  object.domain_ = area.heap->domain;
  object.offset_ = gap;
  return true;
}

bool MemoryManager::evict_one(const Area& area) {
  GemObject* oldest = nullptr;
  for (const auto& [offset, resident] : area.heap->residents) {
    const bool in_the_way = offset < area.end && offset + resident->size() > area.begin;
    if (in_the_way && resident->last_use_ < (oldest != nullptr ? oldest->last_use_ : now_)) {
      oldest = resident;
    }
  }
  if (oldest != nullptr) evict(*oldest);
  return oldest != nullptr;
}

void MemoryManager::evict(GemObject& object) noexcept {
  if (object.domain_ == 0) return;
  (object.domain_ == kVram ? vram_ : gart_).residents.erase(object.offset_);
  object.domain_ = 0;
}

}  // namespace r600cl::sim
