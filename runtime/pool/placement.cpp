// Which slab the blocks of a command go to.
#include <algorithm>
#include <tuple>

#include "runtime/pool/byte_counts.h"
#include "runtime/pool/pool.h"

namespace r600cl::pool {
namespace {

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

}  // namespace

bool Pool::place(Blocks together, Blocks anywhere) {
  if (touch(together, anywhere)) return true;
  const std::vector<Block*> blocks = distinct(together);
  if (!is_within_limits(blocks, anywhere)) return false;

  // Making room for one block may evict another that was just placed. An empty pool with slabs of
  // just the right size avoids that, if anything does.
  for (const Fit fit : {Fit::Generous, Fit::Tight}) {
    while (fit == Fit::Tight && !slabs_.empty()) evict_oldest();
    if (!arrange(blocks, anywhere, fit)) return false;
    if (fit == Fit::Generous && wants_trimming()) {
      shrink_slabs();
      if (!arrange(blocks, anywhere, fit)) return false;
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
  for (const Block* block : together) placed = placed && block->slab_ == together.front()->slab_;
  for (Block* block : together) block->was_launched_ = block->was_launched_ || placed;
  return placed;
}

// What placing them would add to the live bytes.
u64 Pool::new_bytes(Blocks blocks) {
  return bytes_where(blocks, [](const Block& block) {
    return block.slab_ == nullptr && !block.saved_ && !block.replaceable_;
  });
}

bool Pool::is_within_limits(Blocks together, Blocks anywhere) const {
  const auto fits_a_slab = [&](u64 bytes) {
    return bytes + compiler::kUnusedSlabBytes <= limits_.largest_slab;
  };
  return live_bytes_ + new_bytes(distinct(together, anywhere)) <= limits_.live_bytes &&
         fits_a_slab(total_bytes(together)) &&
         std::ranges::all_of(anywhere, fits_a_slab, &Block::bytes);
}

bool Pool::arrange(Blocks together, Blocks anywhere, Fit fit) {
  if (!together.empty() && !gather(together, fit)) return false;
  return std::ranges::all_of(
      anywhere, [&](Block* block) { return block->slab_ != nullptr || gather({&block, 1}, fit); });
}

bool Pool::gather(Blocks blocks, Fit fit) {
  if (fit == Fit::Generous && merge(blocks)) return true;

  // First the slab that needs least copying, then the one whose blocks are likeliest to be used
  // with these.
  std::vector<Slab*> candidates;
  for (const auto& slab : slabs_) candidates.push_back(slab.get());
  std::ranges::sort(candidates, std::greater{}, [&](const Slab* slab) {
    return std::pair(bytes_where(blocks, [&](const Block& block) { return block.slab_ == slab; }),
                     slab->last_use_);
  });
  for (Slab* candidate : candidates) {
    if (move_into(*candidate, blocks)) return true;
  }
  const u64 needed = slab_for(total_bytes(blocks));
  if (fit == Fit::Generous) shrink_slabs(new_bytes(blocks));  // or Linux evicts spare room
  Slab* const slab = grow(needed, fit == Fit::Generous ? generous_slab_for(blocks, 0) : needed);
  return slab != nullptr && move_into(*slab, blocks);
}

// Gathers the blocks with all the others of their slabs. Were those left behind, launches on (A, B)
// and on (B, C) would move B to and fro for ever.
bool Pool::merge(Blocks blocks) {
  // Where large blocks come and go, the others should not be copied for each new one.
  if (has_trimmed_ && !std::ranges::all_of(blocks, &Block::was_launched_)) return false;

  std::vector<Slab*> homes;
  std::vector<Block*> homeless;
  for (Block* block : blocks) {
    if (block->slab_ != nullptr && !block->replaceable_) homes.push_back(block->slab_);
  }
  std::ranges::sort(homes, std::greater{}, [](Slab* slab) {
    return std::tuple(slab->used_bytes_, slab->last_use_, slab);
  });
  homes.erase(std::ranges::unique(homes).begin(), homes.end());
  for (Block* block : blocks) {
    if (std::ranges::count(homes, block->slab_) == 0) homeless.push_back(block);
  }
  u64 bytes = total_bytes(homeless);
  u64 replaced_bytes = 0;
  for (const Slab* home : homes) {
    bytes += home->used_bytes_;
    replaced_bytes += home->bytes_;
  }
  const auto all_outside = [&](const Slab* target) {
    std::vector<Block*> all = homeless;
    for (const Slab* home : homes) {
      if (home == target) continue;
      std::ranges::copy_if(home->blocks_, std::back_inserter(all), [&](const Block* block) {
        return !block->is_lent() || std::ranges::count(blocks, block) != 0;
      });
    }
    return all;
  };

  for (Slab* home : homes) {
    if (bytes < home->bytes_ && move_into(*home, all_outside(home))) return true;
  }
  const auto is_too_large = [&] { return slab_for(with_margin(bytes)) > budget().one_slab; };
  if (homes.empty() || is_too_large()) return false;

  const std::vector<Block*> all = all_outside(nullptr);
  Slab* const slab = grow(slab_for(with_margin(bytes)), generous_slab_for(all, replaced_bytes));
  if (slab == nullptr) return false;
  if (!is_too_large()) return move_into(*slab, all);
  release(*slab);  // creating it has lowered the backing's budget
  return false;
}

}  // namespace r600cl::pool
