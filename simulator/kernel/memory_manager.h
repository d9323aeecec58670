// Where buffer objects lie, decided as Linux's TTM does. An object is one contiguous range of VRAM
// or of the GART, or has been evicted to system memory. Only its place changes, never its host
// memory, so mappings and queued work stay valid.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "hardware/family.h"
#include "simulator/kernel/pages.h"
#include "simulator/processor/submission.h"

namespace r600cl::sim {

class MemoryManager;

// Domains and flags are the RADEON_GEM_* values of the kernel's interface.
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
  u32 domain_ = 0;  // zero when evicted
  u64 offset_ = 0;
  u64 last_use_ = 0;
};

// One entry of a submission's table of objects.
struct ListedObject {
  std::shared_ptr<GemObject> object;
  u32 domains = 0;
  bool written = false;
};

// Any thread may call. It must outlive its objects. Calls throw IoctlError.
class MemoryManager {
 public:
  explicit MemoryManager(const hw::Chip& chip);

  // As GEM_INFO reports them: the last two less what the kernel keeps for itself.
  u64 vram_bytes() const { return vram_.end; }
  u64 visible_vram_bytes() const { return visible_end_ - vram_.begin; }
  u64 gart_bytes() const { return gart_.end - gart_.begin; }

  std::shared_ptr<GemObject> create(u64 bytes, u32 domains, u32 flags);

  // Brings all the objects within the GPU's reach at once, and says where. `shift` is added to
  // every address, as if all had moved.
  std::vector<Window> make_resident(std::span<const ListedObject> objects, u64 shift);

  // What the first CPU access does: moves it into the visible part of VRAM, or out of VRAM.
  void make_visible(GemObject& object);

  u32 domain_of(const GemObject& object) const;
  u64 bytes_in(u32 domain) const;
  void spoil_vram() noexcept;

 private:
  friend class GemObject;

  struct Heap {
    u32 domain;
    u64 begin;
    u64 end;
    std::map<u64, GemObject*> residents;  // by offset
  };

  // Part of a heap that an object may be put in.
  struct Area {
    Heap* heap;
    u64 begin;
    u64 end;
  };

  std::vector<Area> areas_for(const GemObject& object, u32 domains);
  bool place(GemObject& object, std::span<const Area> areas);
  bool move_into_gap(GemObject& object, const Area& area);
  bool evict_one(const Area& area);
  void evict(GemObject& object) noexcept;

  mutable std::mutex mutex_;
  Heap vram_;
  Heap gart_;
  u64 visible_end_;
  u64 now_ = 0;  // counts requests; an object last used now is reserved, and cannot be evicted
};

}  // namespace r600cl::sim
