// Keeps an engine's slabs in VRAM, and keeps Linux from moving them to and fro.
//
// Linux tries to bring an object that is listed for VRAM there at every submission, and evicts all
// that it can before it gives up. Slabs that do not fit side by side, or beside a pinned display
// buffer, would be moved for each launch. So slabs are listed for VRAM and the GART alike, which
// leaves them where they are, and one that is in use outside VRAM is brought back from here.
//
// This is advice to Linux, so its refusals are ignored. Not thread-safe.
#pragma once

#include <chrono>
#include <list>
#include <optional>
#include <span>

#include "runtime/gpu/pm4/command_stream.h"

namespace r600cl::runtime {

class VramResidency {
 public:
  struct Slab {
    SharedObject memory;
    u64 last_use = 0;
    bool in_vram = true;
    // The VRAM that our larger slabs left free when this one last failed to move in. It is not
    // tried again until clearly more is free.
    std::optional<u64> too_little_room;
  };
  using Position = std::list<Slab>::iterator;

  explicit VramResidency(const winsys::Device& device);

  Position add(SharedObject memory);
  void remove(Position slab) noexcept;
  void note_use(Position slab) noexcept;

  // For each command, once its slabs' uses are noted. It seldom asks Linux anything.
  void rebalance() noexcept;

  // The VRAM that others do not take, and the size of a slab that is expected to find room in it.
  u64 available_bytes() noexcept;
  u64 largest_slab() const { return largest_slab_; }

 private:
  bool is_in_use(const Slab& slab) const;
  void survey();
  bool promote(std::span<Slab* const> slabs);
  void clear_the_way(const Slab& slab, std::span<const winsys::Relocation> staying);
  void repack(std::span<Slab* const> slabs);

  const winsys::Device& device_;
  std::list<Slab> slabs_;
  u64 commands_ = 0;
  bool has_changed_ = false;
  std::chrono::steady_clock::time_point rebalanced_at_;
  std::optional<u64> available_bytes_;
  u64 largest_slab_;
};

}  // namespace r600cl::runtime
