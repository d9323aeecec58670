#include "runtime/pool/range_allocator.h"

#include <iterator>

namespace r600cl::pool {

RangeAllocator::RangeAllocator(u64 begin, u64 end) { add_hole(begin, end - begin); }

void RangeAllocator::add_hole(u64 offset, u64 bytes) {
  // Both containers change, or neither.
  Holes hole{{bytes, offset}};
  ranges_.emplace(offset, Range{.bytes = bytes});
  holes_.merge(hole);
}

std::optional<u64> RangeAllocator::allocate(u64 bytes) {
  const auto hole = holes_.lower_bound({bytes, 0});
  if (hole == holes_.end()) return std::nullopt;
  const auto [hole_bytes, offset] = *hole;
  if (hole_bytes > bytes) add_hole(offset + bytes, hole_bytes - bytes);
  ranges_.at(offset) = {.bytes = bytes, .entry = holes_.extract(hole)};
  return offset;
}

void RangeAllocator::free(u64 offset) noexcept {
  auto range = ranges_.find(offset);
  Holes::node_type entry = std::exchange(range->second.entry, {});

  if (const auto next = std::next(range); next != ranges_.end() && next->second.is_hole()) {
    holes_.erase({next->second.bytes, next->first});
    range->second.bytes += next->second.bytes;
    ranges_.erase(next);
  }
  if (range != ranges_.begin()) {
    if (const auto previous = std::prev(range); previous->second.is_hole()) {
      holes_.erase({previous->second.bytes, previous->first});
      previous->second.bytes += range->second.bytes;
      ranges_.erase(range);
      range = previous;
    }
  }
  entry.value() = {range->second.bytes, range->first};
  holes_.insert(std::move(entry));
}

}  // namespace r600cl::pool
