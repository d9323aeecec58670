#include "simulator/drm/heap.h"

#include <algorithm>

namespace r600cl::sim {

Heap::Allocation& Heap::Allocation::operator=(Allocation&& other) noexcept {
  std::swap(heap_, other.heap_);
  std::swap(offset_, other.offset_);
  return *this;
}

Heap::Allocation::~Allocation() {
  if (heap_ != nullptr) heap_->used_bytes_ -= heap_->ranges_.extract(offset_).mapped().bytes;
}

void Heap::pin(u64 offset, u64 bytes) {
  ranges_.emplace(offset, Range{bytes, nullptr});
  used_bytes_ += bytes;
  pinned_bytes_ += bytes;
}

std::optional<Heap::Allocation> Heap::allocate(GemObject& owner, u64 bytes, u64 begin, u64 end) {
  std::optional<u64> best;
  u64 best_hole = UINT64_MAX;
  u64 hole = 0;
  const auto consider_hole_until = [&](u64 hole_end) {
    const u64 start = std::max(hole, begin);
    if (start + bytes > std::min(hole_end, end) || hole_end - hole >= best_hole) return;
    best = start;
    best_hole = hole_end - hole;
  };
  for (const auto& [offset, range] : ranges_) {
    consider_hole_until(offset);
    hole = offset + range.bytes;
  }
  consider_hole_until(bytes_);
  if (!best) return std::nullopt;

  ranges_.emplace(*best, Range{bytes, &owner});
  used_bytes_ += bytes;
  Allocation allocation;
  allocation.heap_ = this;
  allocation.offset_ = *best;
  return allocation;
}

}  // namespace r600cl::sim
