// Bookkeeping: which block lies where, and what is lent.
#include "runtime/pool/pool.h"

#include <algorithm>

namespace r600cl::pool {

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

std::shared_ptr<const void> Pool::lend(Block& block) {
  if (auto token = block.loan_.empty() ? nullptr : block.loan_.front().token.lock()) return token;
  std::shared_ptr<const void> of_slab = block.slab_->any_loan_.lock();
  if (!of_slab) block.slab_->any_loan_ = of_slab = std::make_shared<bool>();
  const auto token = std::make_shared<std::shared_ptr<const void>>(std::move(of_slab));
  block.loan_ = {{block.offset_, token}};
  return token;
}

bool Pool::has_loans() const noexcept {
  return std::ranges::any_of(slabs_, [](const auto& slab) { return !slab->any_loan_.expired(); });
}

// False, with nothing changed, if the slab lacks room.
bool Pool::move_into(Slab& slab, Blocks blocks) {
  std::erase_if(slab.vacated_loans_, [&](const Loan& loan) {
    if (!loan.token.expired()) return false;
    slab.ranges_.free(loan.offset);
    return true;
  });
  std::vector<Move> moves;
  const auto give_back = [&] {
    for (const Move& move : moves) slab.ranges_.free(move.offset);
  };
  try {
    moves.reserve(blocks.size());
    for (Block* block : blocks) {
      if (block->slab_ == &slab) continue;
      const std::optional<u64> offset = slab.ranges_.allocate(block->bytes_);
      if (!offset) {
        give_back();
        return false;
      }
      moves.push_back({block, *offset});
    }
    if (const size_t count = slab.blocks_.size() + moves.size(); count > slab.blocks_.capacity()) {
      slab.blocks_.reserve(2 * count);
    }
    backing_.bring(moves, slab);
  } catch (...) {
    give_back();
    release_if_unused(slab);
    throw;
  }
  for (const Move& move : moves) attach(*move.block, slab, move.offset);
  slab.last_use_ = ++clock_;
  return true;
}

void Pool::evict_oldest() {
  evict(**std::ranges::min_element(slabs_, {}, [](const auto& slab) { return slab->last_use_; }));
}

void Pool::evict(Slab& slab) {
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
  slab.used_bytes_ += block.bytes_;
  slab.most_used_bytes_ = std::max(slab.most_used_bytes_, slab.used_bytes_);
  slab.replaceable_blocks_ += block.replaceable_ ? 1 : 0;
  if (previous != nullptr) release_if_unused(*previous);
}

void Pool::detach(Block& block) noexcept {
  Slab& slab = *std::exchange(block.slab_, nullptr);
  if (block.is_lent()) {
    slab.vacated_loans_.splice(slab.vacated_loans_.end(), block.loan_);
  } else {
    slab.ranges_.free(block.offset_);
  }
  slab.used_bytes_ -= block.bytes_;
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
  for (Block* block : slab.blocks_) {
    block->slab_ = nullptr;
    block->loan_.clear();
  }
  slab_bytes_ -= slab.bytes_;
  std::erase_if(slabs_, [&](const auto& other) { return other.get() == &slab; });
}

}  // namespace r600cl::pool
