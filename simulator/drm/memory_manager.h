// Where buffer objects lie, decided as by radeon and TTM in Linux 6.12. An object is one contiguous
// range of VRAM or of the GART, or lies in system memory; it passes between VRAM and system memory
// through the GART. Only its place changes, never its host memory, so mappings and queued work stay
// valid.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "hardware/family.h"
#include "simulator/drm/heap.h"
#include "simulator/drm/pages.h"
#include "simulator/processor/options.h"
#include "simulator/processor/submission.h"

namespace r600cl::sim {

class MemoryManager;

// Domains and flags are the RADEON_GEM_* values of Linux's interface.
class GemObject {
 public:
  GemObject(MemoryManager& manager, u64 bytes, u32 first_domains, u32 flags)
      : manager_(manager), pages_(bytes), first_domains_(first_domains), flags_(flags) {}
  ~GemObject();

  Memory memory() const { return pages_.memory(); }
  u64 size() const { return memory().size(); }
  u32 first_domains() const { return first_domains_; }
  Pages& pages() { return pages_; }

  std::atomic<u64> last_fence = 0;  // of the last submission that listed it

 private:
  friend class MemoryManager;

  MemoryManager& manager_;
  Pages pages_;
  u32 first_domains_;
  u32 flags_;
  Heap::Allocation place_;
  bool is_new_ = true;  // it has had no place yet, not even in system memory
  u64 last_use_ = 0;
  u64 reserved_in_ = 0;  // the last request that named it, during which it cannot be evicted
};

// One entry of a submission's table of objects.
struct ListedObject {
  std::shared_ptr<GemObject> object;
  u32 domains = 0;
  bool written = false;
  u32 priority = 0;
};

// Any thread may call. It must outlive its objects. Calls throw IoctlError.
class MemoryManager {
 public:
  MemoryManager(const hw::Chip& chip, const Options& options);

  // As GEM_INFO reports them: the last two less what is pinned.
  u64 vram_bytes() const { return vram_.bytes(); }
  u64 visible_vram_bytes() const { return visible_end_ - vram_.pinned_bytes(); }
  u64 gart_bytes() const { return gart_.bytes() - gart_.pinned_bytes(); }

  std::shared_ptr<GemObject> create(u64 bytes, u32 domains, u32 flags);

  // Brings all the objects within the GPU's reach at once, and says where. `shift` is added to
  // every address, as if all had moved.
  std::vector<Window> make_resident(std::span<const ListedObject> objects, u64 shift);

  // What the first CPU access does: moves it into the visible part of VRAM, or out of VRAM.
  void make_visible(GemObject& object);

  // Pins a display buffer where a desktop's usually is. VRAM must still be empty.
  void pin_display_buffer();

  // Empties VRAM, as before the machine or the card sleeps.
  void suspend();

  u32 domain_of(const GemObject& object) const;
  u64 bytes_in(u32 domain) const;
  u64 bytes_moved() const;
  void spoil_vram() noexcept;

 private:
  friend class GemObject;

  // Part of a heap that an object may be put in.
  struct Area {
    Heap* heap;
    u64 begin;
    u64 end;
    bool may_evict = true;
  };
  using Areas = std::vector<Area>;  // the best first

  Areas areas_for(const GemObject& object, u32 domains);
  u32 domain_of(const Heap::Allocation& place) const;
  u64 threshold_for_moves() const;

  int validate(GemObject& object, const Areas& areas);
  std::optional<Heap::Allocation> find_room(GemObject& object, const Areas& areas);
  GemObject* least_recently_used(const Area& area) const;
  bool evict(GemObject& object);
  void move(GemObject& object, Heap::Allocation place);

  const Options& options_;
  mutable std::mutex mutex_;
  Heap vram_;
  Heap gart_;
  u64 visible_end_;
  u64 bytes_moved_ = 0;
  u64 request_ = 0;
  u64 uses_ = 0;
};

}  // namespace r600cl::sim
