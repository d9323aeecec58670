#include "simulator/shader/strict/memory/earlier_reads.h"

#include <algorithm>

namespace r600cl::sim {
namespace {

constexpr u32 kRememberedFetches = 64;

}  // namespace

void EarlierReads::clear() {
  reads_.clear();
  sorted_ = most_bytes_ = fetches_ = wavefronts_ = 0;
}

void EarlierReads::note(u32 wavefront, u32 time, const BufferFetch& fetch, const u32* indices,
                        LaneMask lanes) {
  if (fetches_ == kRememberedFetches) return;
  ++fetches_;
  wavefronts_ |= 1U << wavefront;
  most_bytes_ = std::max(most_bytes_, fetch.shape.bytes());
  const std::byte* previous = nullptr;
  for (const u32 lane : LanesOf{lanes}) {
    const Memory element = fetch.element(indices[lane]);
    if (element.empty() || std::exchange(previous, element.data()) == element.data()) continue;
    reads_.push_back({address_of(element.data()), static_cast<u16>(element.size()),
                      static_cast<u16>(wavefront), time});
  }
}

std::optional<u32> EarlierReads::racing_with(u32 wavefront, ConstMemory target,
                                             const AtomicOrder& order) {
  if (target.empty()) return std::nullopt;
  if (sorted_ != reads_.size()) sort();
  const uintptr_t start = address_of(target.data());
  auto read = std::ranges::upper_bound(reads_, start - most_bytes_, {}, &Read::start);
  for (; read != reads_.end() && read->start < start + target.size(); ++read) {
    if (read->start + read->bytes > start && read->wavefront != wavefront &&
        !order.precedes(read->wavefront, read->time, wavefront)) {
      return read->wavefront;
    }
  }
  return std::nullopt;
}

void EarlierReads::sort() {
  const auto unsorted = reads_.begin() + static_cast<ptrdiff_t>(sorted_);
  std::ranges::stable_sort(unsorted, reads_.end(), {}, &Read::start);
  std::ranges::inplace_merge(reads_, unsorted, {}, &Read::start);
  sorted_ = reads_.size();
}

}  // namespace r600cl::sim
