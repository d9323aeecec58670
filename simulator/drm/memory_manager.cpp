#include "simulator/drm/memory_manager.h"

#include <algorithm>
#include <cerrno>

#include <radeon_drm.h>

#include "hardware/mmio/registers.h"
#include "simulator/drm/error.h"

namespace r600cl::sim {
namespace {

constexpr u32 kVram = RADEON_GEM_DOMAIN_VRAM;
constexpr u32 kGtt = RADEON_GEM_DOMAIN_GTT;

constexpr u64 kGartBytes = 1 * kGiB;  // the default of radeon.gartsize

// What Linux pins: the GART's table and a console in VRAM; rings and the pool of command
// buffers in the GART.
constexpr u64 kPinnedVramBytes = 10 * kMiB;
constexpr u64 kPinnedGartBytes = 2 * kMiB + 336 * kKiB;

constexpr u64 kDisplayBufferBytes = 8 * kMiB;  // 1920 by 1080 pixels

}  // namespace

GemObject::~GemObject() {
  const std::lock_guard lock(manager_.mutex_);
  place_ = {};
}

MemoryManager::MemoryManager(const hw::Chip& chip, const Options& options)
    : options_(options),
      vram_(chip.board.vram_mib * kMiB),
      gart_(kGartBytes),
      visible_end_(std::min(hw::mmio::kApertureBytes, vram_.bytes())) {
  vram_.pin(0, kPinnedVramBytes);
  gart_.pin(0, kPinnedGartBytes);
}

// Mesa's tiled surfaces are not for the CPU, so they start where its window ends.
void MemoryManager::pin_display_buffer() {
  const std::lock_guard lock(mutex_);
  vram_.pin(visible_end_ < vram_.bytes() ? visible_end_ : kPinnedVramBytes, kDisplayBufferBytes);
}

// radeon_gem_object_create
std::shared_ptr<GemObject> MemoryManager::create(u64 bytes, u32 domains, u32 flags) {
  if (bytes == 0) throw IoctlError(EINVAL);
  // Objects leave VRAM through the GART, so that limits them all.
  if (bytes > gart_bytes()) throw IoctlError(ENOMEM);
  auto object = std::make_shared<GemObject>(*this, round_up(bytes, kPageBytes), domains, flags);

  const std::lock_guard lock(mutex_);
  object->reserved_in_ = ++request_;
  const Areas areas = areas_for(*object, domains);
  if (areas.empty()) {
    move(*object, {});
  } else if (validate(*object, areas) != 0 &&
             (domains != kVram || validate(*object, areas_for(*object, kVram | kGtt)) != 0)) {
    throw IoctlError(ENOMEM);
  }
  return object;
}

// radeon_bo_list_validate
std::vector<Window> MemoryManager::make_resident(std::span<const ListedObject> objects, u64 shift) {
  std::vector<const ListedObject*> order;
  for (const ListedObject& listed : objects) order.push_back(&listed);
  std::ranges::stable_sort(order, std::greater{}, [](const ListedObject* listed) {
    return std::pair(listed->priority, listed->written);
  });

  const std::lock_guard lock(mutex_);
  ++request_;
  for (const ListedObject& listed : objects) listed.object->reserved_in_ = request_;
  const u64 threshold = bytes_moved_ + threshold_for_moves();
  for (const ListedObject* listed : order) {
    GemObject& object = *listed->object;
    const u32 allowed = listed->domains == kVram ? kVram | kGtt : listed->domains;
    const bool may_stay = (allowed & domain_of(object.place_)) != 0 && bytes_moved_ > threshold;
    const u32 domains = may_stay ? allowed : listed->domains;
    int error = validate(object, areas_for(object, domains));
    if (error != 0 && domains != allowed) error = validate(object, areas_for(object, allowed));
    if (error != 0) throw IoctlError(error);
    object.last_use_ = ++uses_;
  }

  std::vector<Window> windows;
  windows.reserve(objects.size());
  for (const ListedObject& listed : objects) {
    const GemObject& object = *listed.object;
    const bool in_vram = object.place_.heap() == &vram_;
    windows.push_back({.address = shift + object.place_.offset() + (in_vram ? 0 : vram_.bytes()),
                       .memory = object.memory(),
                       .writable = listed.written,
                       .in_vram = in_vram});
  }
  return windows;
}

// Once a submission has moved this much, its other objects stay in the GART.
u64 MemoryManager::threshold_for_moves() const {
  const u64 half = vram_.bytes() / 2;
  return std::max((half - std::min(half, vram_.used_bytes())) / 2, kMiB);
}

// radeon_bo_fault_reserve_notify
void MemoryManager::make_visible(GemObject& object) {
  const std::lock_guard lock(mutex_);
  object.reserved_in_ = ++request_;
  if (object.place_.heap() != &vram_) return;
  if (validate(object, {{&vram_, 0, visible_end_}}) != 0) validate(object, areas_for(object, kGtt));
}

void MemoryManager::suspend() {
  const std::lock_guard lock(mutex_);
  ++request_;
  while (GemObject* object = least_recently_used({&vram_, 0, vram_.bytes()})) {
    if (!evict(*object)) return;
  }
}

u32 MemoryManager::domain_of(const GemObject& object) const {
  const std::lock_guard lock(mutex_);
  return domain_of(object.place_);
}

u32 MemoryManager::domain_of(const Heap::Allocation& place) const {
  if (place.heap() == nullptr) return RADEON_GEM_DOMAIN_CPU;
  return place.heap() == &vram_ ? kVram : kGtt;
}

u64 MemoryManager::bytes_in(u32 domain) const {
  const std::lock_guard lock(mutex_);
  return (domain == kVram ? vram_ : gart_).used_bytes();
}

u64 MemoryManager::bytes_moved() const {
  const std::lock_guard lock(mutex_);
  return bytes_moved_;
}

void MemoryManager::spoil_vram() noexcept {
  const std::lock_guard lock(mutex_);
  for (const auto& [offset, range] : vram_.ranges()) {
    if (range.owner != nullptr) range.owner->pages_.spoil();
  }
}

// radeon_ttm_placement_from_domain
MemoryManager::Areas MemoryManager::areas_for(const GemObject& object, u32 domains) {
  Areas areas;
  if ((domains & kVram) != 0) {
    if ((object.flags_ & RADEON_GEM_NO_CPU_ACCESS) != 0 && visible_end_ < vram_.bytes()) {
      areas.push_back({&vram_, visible_end_, vram_.bytes()});
    }
    const bool stays_visible = (object.flags_ & RADEON_GEM_CPU_ACCESS) != 0;
    areas.push_back({&vram_, 0, stays_visible ? visible_end_ : vram_.bytes()});
  }
  if ((domains & kGtt) != 0) areas.push_back({&gart_, 0, gart_.bytes()});
  return areas;
}

// ttm_bo_validate. Gives 0 or errno.
int MemoryManager::validate(GemObject& object, const Areas& areas) {
  const auto holds_it = [&](const Area& area) {
    const u64 offset = object.place_.offset();
    return object.place_.heap() == area.heap && offset >= area.begin &&
           offset + object.size() <= area.end;
  };
  if (std::ranges::any_of(areas, holds_it)) return 0;

  std::optional<Heap::Allocation> place = find_room(object, areas);
  if (!place) return ENOMEM;
  if (place->heap() == &vram_ && object.place_.heap() == nullptr && !object.is_new_) {
    std::optional<Heap::Allocation> on_the_way = find_room(object, areas_for(object, kGtt));
    if (!on_the_way) return ENOSPC;
    move(object, std::move(*on_the_way));
  }
  move(object, std::move(*place));
  return 0;
}

// ttm_bo_mem_space. It evicts all that it can without asking whether the object could ever fit.
std::optional<Heap::Allocation> MemoryManager::find_room(GemObject& object, const Areas& areas) {
  const auto allocate = [&](const Area& area) {
    return area.heap->allocate(object, object.size(), area.begin, area.end);
  };
  for (const Area& area : areas) {
    if (auto place = allocate(area)) return place;
  }
  for (const Area& area : areas) {
    while (GemObject* victim = area.may_evict ? least_recently_used(area) : nullptr) {
      if (!evict(*victim)) break;
      if (auto place = allocate(area)) return place;
    }
  }
  return std::nullopt;
}

GemObject* MemoryManager::least_recently_used(const Area& area) const {
  GemObject* oldest = nullptr;
  for (const auto& [offset, range] : area.heap->ranges()) {
    const bool in_the_way = offset < area.end && offset + range.bytes > area.begin;
    if (!in_the_way || range.owner == nullptr || range.owner->reserved_in_ == request_) continue;
    if (oldest == nullptr || range.owner->last_use_ < oldest->last_use_) oldest = range.owner;
  }
  return oldest;
}

// ttm_bo_evict, with radeon_evict_flags.
bool MemoryManager::evict(GemObject& object) {
  if (object.place_.heap() == &gart_) {
    move(object, {});
    return true;
  }
  Areas areas = areas_for(object, kGtt);
  if (object.place_.offset() < visible_end_ && visible_end_ < vram_.bytes()) {
    areas.insert(areas.begin(), {&vram_, visible_end_, vram_.bytes(), false});
  }
  std::optional<Heap::Allocation> place = find_room(object, areas);
  if (place) {
    move(object, std::move(*place));
  } else {
    options_.report(fmt::format(
        "the simulated Linux driver finds no room in the GART to evict an object of {} bytes",
        object.size()));
  }
  return place.has_value();
}

// Linux counts every change of place, even the first, and those that copy nothing.
void MemoryManager::move(GemObject& object, Heap::Allocation place) {
  object.place_ = std::move(place);
  object.is_new_ = false;
  object.last_use_ = ++uses_;
  bytes_moved_ += object.size();
}

}  // namespace r600cl::sim
