// Decides where buffers lie. A kernel reaches one slab only, so the pool moves the buffers of a
// launch together. When slabs are in each other's way it saves whole slabs to host memory, from
// where their blocks come back, tightly packed, as they are used. So whether a launch fits depends
// on sizes alone, never on the history of the pool.
//
// Slabs have spare room, within a budget that follows the blocks that exist. Past it they shrink.
//
// The pool does no I/O: a Backing carries out what it decides. It is not thread-safe.
#pragma once

#include <list>
#include <memory>
#include <span>
#include <vector>

#include "compiler/abi/abi.h"
#include "runtime/pool/range_allocator.h"
#include "support/types.h"

namespace r600cl::pool {

// Of every block's offset and size.
inline constexpr u64 kAlignment = compiler::kBufferAlignment;

struct Limits {
  u64 live_bytes = 0;        // of all blocks that have been used
  u64 capacity = 0;          // of all slabs
  u64 smallest_slab = 0;     // that the pool grows by, unless the capacity runs out
  u64 usual_slab = 0;        // the most that a slab gets for blocks that do not exist yet
  u64 largest_slab = 0;      // at most the capacity
  u64 slab_unit = 4 * kKiB;  // divides the three sizes above
};

// What the pool keeps within where it has a choice.
struct Budget {
  u64 all_slabs = 0;
  u64 one_slab = 0;
};

class Slab;

// A range of a slab that the host uses directly, for as long as the token lasts.
struct Loan {
  u64 offset;
  std::weak_ptr<const void> token;
};

// A buffer. It takes no room until it is first placed.
class Block {
 public:
  // A replaceable block is a copy of something that the backing has, such as a program's constants.
  // It is dropped rather than saved, keeps no slab alive, and does not count as live.
  explicit Block(u64 bytes, bool replaceable = false);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  u64 bytes() const { return bytes_; }  // rounded up
  Slab* slab() const { return slab_; }  // null if it has no place
  u64 offset() const { return offset_; }
  bool is_saved() const { return saved_; }

 private:
  friend class Pool;
  bool is_lent() const { return !loan_.empty() && !loan_.front().token.expired(); }

  u64 bytes_;
  bool replaceable_;
  bool saved_ = false;
  bool was_launched_ = false;
  Slab* slab_ = nullptr;
  u64 offset_ = 0;
  size_t index_ = 0;      // in Slab::blocks_
  std::list<Loan> loan_;  // at most one, which passes to the slab without allocating
};

// A backing derives from this to attach its memory.
class Slab {
 public:
  explicit Slab(u64 bytes) : bytes_(bytes), ranges_(compiler::kUnusedSlabBytes, bytes) {}
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;
  virtual ~Slab() = default;

  u64 bytes() const { return bytes_; }

 private:
  friend class Pool;
  u64 bytes_;
  RangeAllocator ranges_;
  std::vector<Block*> blocks_;
  size_t replaceable_blocks_ = 0;
  u64 used_bytes_ = 0;
  u64 most_used_bytes_ = 0;  // so far
  u64 last_use_ = 0;
  std::list<Loan> vacated_loans_;       // of ranges that their blocks have left
  std::weak_ptr<const void> any_loan_;  // lasts while the token of any does
};

using Blocks = std::span<Block* const>;

struct Move {
  Block* block;
  u64 offset;
};

// Any call may throw, and must then have changed no block's contents.
class Backing {
 public:
  virtual ~Backing() = default;

  // Null if there is no room for it.
  virtual std::unique_ptr<Slab> create_slab(u64 bytes) = 0;

  // For blocks of so many bytes in all.
  virtual Budget budget(u64 bytes) noexcept = 0;

  // Puts the blocks' contents, if they have any, at their new places. The blocks still tell where
  // those are now.
  virtual void bring(std::span<const Move> moves, Slab& slab) = 0;

  // Copies placed blocks to host memory.
  virtual void save(Blocks blocks) = 0;
};

// After an exception, every block still has its contents and a valid place or none.
class Pool {
 public:
  Pool(const Limits& limits, Backing& backing) : limits_(limits), backing_(backing) {}

  // A block must be added before it is placed, and removed before it is destroyed.
  void add(Block& block) noexcept;
  void remove(Block& block) noexcept;

  // Forgets a block's contents and frees its room.
  void discard(Block& block) noexcept;

  // Puts the blocks of `together` in one slab, and those of `anywhere` in any. Any block may move.
  // A block may be named twice. False if they do not fit.
  [[nodiscard]] bool place(Blocks together, Blocks anywhere = {});

  // While the result lasts, no other block gets this placed block's range. The block stays there
  // too, unless it is itself needed in another slab or its slab is evicted. Any thread may drop it.
  static std::shared_ptr<const void> lend(Block& block);
  bool has_loans() const noexcept;

  // Gives back the room that removed blocks have left, where it is much. Any block may move.
  bool wants_trimming() const noexcept { return slab_to_shrink() != nullptr; }
  void trim();

  size_t slab_count() const { return slabs_.size(); }
  u64 slab_bytes() const { return slab_bytes_; }
  u64 live_bytes() const { return live_bytes_; }

 private:
  enum class Fit : u8 { Generous, Tight };

  // placement.cpp
  bool touch(Blocks together, Blocks anywhere) noexcept;
  static u64 new_bytes(Blocks blocks);
  bool is_within_limits(Blocks together, Blocks anywhere) const;
  bool arrange(Blocks together, Blocks anywhere, Fit fit);
  bool gather(Blocks blocks, Fit fit);
  bool merge(Blocks blocks);

  // slab_sizes.cpp
  Budget budget() const noexcept;
  u64 slab_for(u64 bytes) const noexcept;
  u64 generous_slab_for(Blocks blocks, u64 replaced_bytes) const noexcept;
  Slab* grow(u64 needed, u64 wanted);
  Slab* slab_to_shrink(u64 coming_bytes = 0) const noexcept;
  void shrink_slabs(u64 coming_bytes = 0);

  // pool.cpp
  bool move_into(Slab& slab, Blocks blocks);
  void evict(Slab& slab);
  void evict_oldest();
  void attach(Block& block, Slab& slab, u64 offset) noexcept;
  void detach(Block& block) noexcept;
  void release_if_unused(Slab& slab) noexcept;
  void release(Slab& slab) noexcept;

  Limits limits_;
  Backing& backing_;
  std::vector<std::unique_ptr<Slab>> slabs_;
  u64 slab_bytes_ = 0;
  u64 live_bytes_ = 0;
  u64 added_bytes_ = 0;  // live or not
  u64 clock_ = 0;
  bool has_trimmed_ = false;
};

}  // namespace r600cl::pool
