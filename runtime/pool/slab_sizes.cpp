// How large a new slab is, and when an old one shrinks.
#include <algorithm>

#include "runtime/pool/byte_counts.h"
#include "runtime/pool/pool.h"

namespace r600cl::pool {
namespace {

// A new slab has room for this many requests like the one that it is made for, since buffers of
// one size tend to be used together.
constexpr u64 kRequestsPerSlab = 4;

// A slab is nearly empty when it holds this fraction of what it once did, and is worth shrinking
// if that frees this many of the smallest slabs.
constexpr u64 kNearlyEmptyDivisor = 8;
constexpr u64 kSlabsWorthFreeing = 8;

constexpr u64 excess(u64 bytes, u64 over) { return bytes - std::min(bytes, over); }

}  // namespace

Budget Pool::budget() const noexcept {
  Budget budget = backing_.budget(std::min(added_bytes_, limits_.live_bytes));
  budget.one_slab = round_down(std::min(budget.one_slab, limits_.largest_slab), limits_.slab_unit);
  return budget;
}

u64 Pool::slab_for(u64 bytes) const noexcept {
  return round_up(bytes + compiler::kUnusedSlabBytes, limits_.slab_unit);
}

// For a new slab that takes the place of others of `replaced_bytes`. A guess spends half of what
// is left of the budget, so that the next one has some too.
u64 Pool::generous_slab_for(Blocks blocks, u64 replaced_bytes) const noexcept {
  const Budget allowed = budget();
  const u64 bytes = total_bytes(blocks);
  const u64 spare = excess(allowed.all_slabs, slab_bytes_ - replaced_bytes + bytes);
  const u64 unused = added_bytes_ - live_bytes_ - new_bytes(blocks);

  // Doubling the pool keeps slabs few.
  const u64 guess = std::min({std::max({kRequestsPerSlab * bytes, slab_bytes_, unused}),
                              limits_.usual_slab, bytes + spare / 2});
  u64 roomy = std::max(round_down(guess, bytes), with_margin(bytes));
  // Growing by a half keeps the bytes that merges copy in proportion to the pool.
  if (replaced_bytes != 0) roomy = std::max(roomy, bytes + std::min(bytes, spare) / 2);
  // Room for the blocks that have not been used yet saves moving them together later.
  if (unused <= spare && slab_for(bytes + unused) <= allowed.one_slab) {
    roomy = std::max(roomy, bytes + std::min(with_margin(unused), spare));
  }
  const u64 size = std::min(std::max(slab_for(roomy), limits_.smallest_slab), allowed.one_slab);
  return std::max(size, slab_for(bytes));
}

// A new slab. Null if even the `needed` size cannot be had with the pool empty.
Slab* Pool::grow(u64 needed, u64 wanted) {
  slabs_.reserve(slabs_.size() + 1);
  for (;; evict_oldest()) {
    const u64 size =
        std::min(wanted, round_down(limits_.capacity - slab_bytes_, limits_.slab_unit));
    if (size >= needed) {
      std::unique_ptr<Slab> slab = backing_.create_slab(size);
      if (size > needed && (slab == nullptr || size > budget().one_slab)) {
        slab.reset();
        slab = backing_.create_slab(needed);
      }
      if (slab != nullptr) {
        slab_bytes_ += slab->bytes_;
        return slabs_.emplace_back(std::move(slab)).get();
      }
    }
    if (slabs_.empty()) return nullptr;
  }
}

// One that is nearly empty; or, past the budget, the emptiest, as that frees most for its copying.
Slab* Pool::slab_to_shrink(u64 coming_bytes) const noexcept {
  Slab* emptiest = nullptr;
  for (const auto& slab : slabs_) {
    if (!slab->any_loan_.expired()) continue;  // its memory could not be given back
    const u64 gain = excess(slab->bytes_, with_margin(slab_for(with_margin(slab->used_bytes_))));
    if (gain >= kSlabsWorthFreeing * limits_.smallest_slab &&
        slab->used_bytes_ <= slab->most_used_bytes_ / kNearlyEmptyDivisor) {
      return slab.get();
    }
    // The newest keeps room for small blocks, or each of them would get a slab.
    if (gain <= (slab == slabs_.back() ? limits_.smallest_slab : 0)) continue;
    if (emptiest == nullptr ||
        slab->used_bytes_ * emptiest->bytes_ < emptiest->used_bytes_ * slab->bytes_) {
      emptiest = slab.get();
    }
  }
  return emptiest != nullptr && slab_bytes_ + coming_bytes > budget().all_slabs ? emptiest
                                                                                : nullptr;
}

// The blocks of a slab stay together.
void Pool::shrink_slabs(u64 coming_bytes) {
  while (Slab* const slab = slab_to_shrink(coming_bytes)) {
    const std::vector<Block*> blocks = slab->blocks_;
    const u64 size = slab_for(with_margin(slab->used_bytes_));
    if (blocks.size() == slab->replaceable_blocks_) {
      release(*slab);
      continue;
    }
    if (slab_bytes_ + size > limits_.capacity) evict(*slab);
    Slab* const smaller = grow(size, size);
    if (smaller == nullptr) return;
    move_into(*smaller, blocks);
  }
}

void Pool::trim() {
  has_trimmed_ = has_trimmed_ || wants_trimming();
  shrink_slabs();
}

}  // namespace r600cl::pool
