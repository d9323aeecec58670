#include "runtime/pool/pool.h"

#include <algorithm>
#include <tuple>

namespace r600cl::pool {
namespace {

// A new slab has room for this many requests like the one that it is made for, since buffers of
// one size tend to be used together.
constexpr u64 kRequestsPerSlab = 4;

// Without repeats, and the largest first, which is the order to fit them in.
std::vector<Block*> distinct(Blocks blocks, Blocks more = {}) {
  std::vector<Block*> result;
  for (const Blocks list : {blocks, more}) {
    for (Block* block : list) {
      if (std::ranges::find(result, block) != result.end()) continue;
      result.insert(std::ranges::upper_bound(result, block->bytes(), std::greater{}, &Block::bytes),
                    block);
    }
  }
  return result;
}

u64 bytes_where(Blocks blocks, auto condition) {
  u64 bytes = 0;
  for (const Block* block : blocks) bytes += condition(*block) ? block->bytes() : 0;
  return bytes;
}

u64 total_bytes(Blocks blocks) {
  return bytes_where(blocks, [](const Block&) { return true; });
}

}  // namespace

Block::Block(u64 bytes, bool replaceable)
    : bytes_(round_up(std::max<u64>(bytes, 1), kAlignment)), replaceable_(replaceable) {}

void Pool::add(Block& block) noexcept {
  if (!block.replaceable_) added_bytes_ += block.bytes_;
}

void Pool::remove(Block& block) noexcept {
  discard(block);
  if (!block.replaceable_) added_bytes_ -= block.bytes_;
}

void Pool::discard(Block& block) noexcept {
  Slab* const slab = block.slab_;
  if (!block.replaceable_ && (slab != nullptr || block.saved_)) live_bytes_ -= block.bytes_;
  block.saved_ = false;
  if (slab == nullptr) return;
  detach(block);
  release_if_unused(*slab);
}

bool Pool::place(Blocks together, Blocks anywhere) {
  if (touch(together, anywhere)) return true;
  const std::vector<Block*> group = distinct(together);
  if (!is_within_limits(group, anywhere)) return false;

  // Making room for one block may evict another that was just placed. An empty pool with slabs of
  // just the right size avoids that, if anything does.
  for (const Fit fit : {Fit::Generous, Fit::Tight}) {
    while (fit == Fit::Tight && !slabs_.empty()) evict_oldest();
    if (!group.empty() && !gather(group, fit)) return false;
    for (Block* const& block : anywhere) {
      if (block->slab_ == nullptr && !gather({&block, 1}, fit)) return false;
    }
    if (touch(together, anywhere)) return true;
  }
  return false;
}

// Notes the use of the blocks' slabs, and tells whether all are where they should be.
bool Pool::touch(Blocks together, Blocks anywhere) noexcept {
  bool placed = true;
  ++clock_;
  for (const Blocks list : {together, anywhere}) {
    for (Block* block : list) {
      if (block->slab_ != nullptr) block->slab_->last_use_ = clock_;
      placed = placed && block->slab_ != nullptr;
    }
  }
  return placed && std::ranges::all_of(together, [&](const Block* block) {
           return block->slab_ == together.front()->slab_;
         });
}

bool Pool::is_within_limits(Blocks together, Blocks anywhere) const {
  const u64 new_bytes = bytes_where(distinct(together, anywhere), [](const Block& block) {
    return block.slab_ == nullptr && !block.saved_ && !block.replaceable_;
  });
  const auto fits_a_slab = [&](u64 bytes) { return bytes + kAlignment <= limits_.largest_slab; };
  return live_bytes_ + new_bytes <= limits_.live_bytes && fits_a_slab(total_bytes(together)) &&
         std::ranges::all_of(anywhere, fits_a_slab, &Block::bytes);
}

bool Pool::gather(Blocks blocks, Fit fit) {
  // First the slab that needs least copying, then the one whose blocks are likeliest to be used
  // with these.
  std::vector<std::tuple<u64, u64, Slab*>> candidates;
  for (const auto& slab : slabs_) {
    const u64 held =
        bytes_where(blocks, [&](const Block& block) { return block.slab_ == slab.get(); });
    candidates.emplace_back(held, slab->last_use_, slab.get());
  }
  std::ranges::sort(candidates, std::greater{}, [](const auto& candidate) {
    return std::pair(std::get<0>(candidate), std::get<1>(candidate));
  });
  for (const auto& [held, last_use, slab] : candidates) {
    if (move_into(*slab, blocks)) return true;
  }
  Slab* const slab = grow(total_bytes(blocks), fit);
  return slab != nullptr && move_into(*slab, blocks);
}

// False, with nothing changed, if the slab lacks room.
bool Pool::move_into(Slab& slab, Blocks blocks) {
  std::vector<std::pair<Block*, u64>> reserved;
  size_t arrived = 0;
  const auto give_back = [&] {
    for (size_t i = arrived; i < reserved.size(); ++i) slab.ranges_.free(reserved[i].second);
  };
  try {
    reserved.reserve(blocks.size());
    for (Block* block : blocks) {
      if (block->slab_ == &slab) continue;
      const std::optional<u64> offset = slab.ranges_.allocate(block->bytes_);
      if (!offset) {
        give_back();
        return false;
      }
      reserved.emplace_back(block, *offset);
    }
    if (const size_t count = slab.blocks_.size() + reserved.size();
        count > slab.blocks_.capacity()) {
      slab.blocks_.reserve(2 * count);
    }
    for (; arrived < reserved.size(); ++arrived) {
      const auto [block, offset] = reserved[arrived];
      backing_.bring(*block, slab, offset);
      attach(*block, slab, offset);
    }
  } catch (...) {
    give_back();
    release_if_unused(slab);
    throw;
  }
  slab.last_use_ = ++clock_;
  return true;
}

// A new slab for `bytes` of blocks. Null if it cannot be had even with the pool empty.
Slab* Pool::grow(u64 bytes, Fit fit) {
  const u64 needed = round_up(bytes + kAlignment, limits_.slab_unit);
  u64 wanted = needed;
  if (fit == Fit::Generous) {
    // Doubling the pool keeps slabs few, and room for the unused blocks saves moving them later.
    const u64 roomy = std::max({kRequestsPerSlab * bytes, slab_bytes_, added_bytes_ - live_bytes_});
    wanted = std::max(needed, std::clamp(round_up(roomy + kAlignment, limits_.slab_unit),
                                         limits_.smallest_slab, limits_.usual_slab));
  }
  slabs_.reserve(slabs_.size() + 1);
  for (;; evict_oldest()) {
    const u64 size =
        std::min(wanted, round_down(limits_.capacity - slab_bytes_, limits_.slab_unit));
    if (size >= needed) {
      std::unique_ptr<Slab> slab = backing_.create_slab(size);
      if (slab == nullptr && size > needed) slab = backing_.create_slab(needed);
      if (slab != nullptr) {
        slab_bytes_ += slab->bytes_;
        return slabs_.emplace_back(std::move(slab)).get();
      }
    }
    if (slabs_.empty()) return nullptr;
  }
}

void Pool::evict_oldest() {
  Slab& slab = **std::ranges::min_element(slabs_, {}, [](const auto& s) { return s->last_use_; });
  std::vector<Block*> blocks = slab.blocks_;
  std::erase_if(blocks, [](const Block* block) { return block->replaceable_; });
  if (!blocks.empty()) backing_.save(blocks);
  for (Block* block : blocks) block->saved_ = true;
  release(slab);
}

// The slab's list of blocks must have room for one more.
void Pool::attach(Block& block, Slab& slab, u64 offset) noexcept {
  Slab* const previous = block.slab_;
  if (previous != nullptr) {
    detach(block);
  } else if (!block.saved_ && !block.replaceable_) {
    live_bytes_ += block.bytes_;
  }
  block.saved_ = false;
  block.slab_ = &slab;
  block.offset_ = offset;
  block.index_ = slab.blocks_.size();
  slab.blocks_.push_back(&block);
  slab.replaceable_blocks_ += block.replaceable_ ? 1 : 0;
  if (previous != nullptr) release_if_unused(*previous);
}

void Pool::detach(Block& block) noexcept {
  Slab& slab = *std::exchange(block.slab_, nullptr);
  slab.ranges_.free(block.offset_);
  slab.replaceable_blocks_ -= block.replaceable_ ? 1 : 0;
  slab.blocks_.back()->index_ = block.index_;
  slab.blocks_[block.index_] = slab.blocks_.back();
  slab.blocks_.pop_back();
}

void Pool::release_if_unused(Slab& slab) noexcept {
  // A program that makes and releases a small buffer in a loop should not cost a slab each time.
  const bool is_spare = slabs_.size() == 1 && slab.bytes_ <= limits_.smallest_slab;
  if (slab.blocks_.size() == slab.replaceable_blocks_ && !is_spare) release(slab);
}

void Pool::release(Slab& slab) noexcept {
  for (Block* block : slab.blocks_) block->slab_ = nullptr;
  slab_bytes_ -= slab.bytes_;
  std::erase_if(slabs_, [&](const auto& other) { return other.get() == &slab; });
}

}  // namespace r600cl::pool
