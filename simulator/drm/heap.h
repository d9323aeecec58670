// The address space of VRAM or of the GART, as Linux's range manager hands it out.
#pragma once

#include <map>
#include <optional>

#include "support/types.h"

namespace r600cl::sim {

class GemObject;

class Heap {
 public:
  struct Range {
    u64 bytes;
    GemObject* owner;  // null if it is pinned
  };

  // Holds a range. An empty one stands for system memory.
  class Allocation {
   public:
    Allocation() = default;
    Allocation(Allocation&& other) noexcept { *this = std::move(other); }
    Allocation& operator=(Allocation&& other) noexcept;
    ~Allocation();

    const Heap* heap() const { return heap_; }
    u64 offset() const { return offset_; }

   private:
    friend class Heap;
    Heap* heap_ = nullptr;
    u64 offset_ = 0;
  };

  explicit Heap(u64 bytes) : bytes_(bytes) {}

  u64 bytes() const { return bytes_; }
  u64 used_bytes() const { return used_bytes_; }
  u64 pinned_bytes() const { return pinned_bytes_; }
  const std::map<u64, Range>& ranges() const { return ranges_; }  // by offset

  void pin(u64 offset, u64 bytes);

  // At the start of the smallest hole that has so many bytes within [begin, end).
  std::optional<Allocation> allocate(GemObject& owner, u64 bytes, u64 begin, u64 end);

 private:
  u64 bytes_;
  u64 used_bytes_ = 0;
  u64 pinned_bytes_ = 0;
  std::map<u64, Range> ranges_;
};

}  // namespace r600cl::sim
