// Byte-addressed memory for the interpreter. A weakly ordered one refuses whatever the hardware
// might get wrong, taking each work-item as a wavefront of its own:
//
// - a read or write of bytes whose last write has not been waited for, but for atomics that
// commute;
// - a cached read of bytes that the dispatch has written;
// - writes through the fast and the complete path in one block.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/backend/ir/instruction.h"
#include "support/types.h"

namespace r600cl::test {

// Throws std::runtime_error unless it holds.
void demand(bool holds, const char* problem);

class Memory {
 public:
  enum class View : u8 {
    Uncached,
    Cached,
    Invariant,  // cached, of bytes that the dispatch never writes
  };
  enum class Path : u8 { Undecided, Fast, Complete };

  struct Writer {
    u32 item = 0;
    bool acknowledged = false;
    Path path = Path::Undecided;
    std::optional<backend::ir::AtomicOp> commutes_with{};
  };

  Memory(std::span<const u32> contents, bool is_weakly_ordered);
  // Of arbitrary contents.
  Memory(size_t bytes, bool is_weakly_ordered);

  u32 read(u64 address, u32 bytes, View view);
  void write(u64 address, u32 bytes, u32 data, const Writer& writer);
  // What a read-modify-write starts from; its write meets the hazards.
  u32 peek(u64 address, u32 bytes) const;
  // WAIT_ACK.
  void wait(u32 item);

  std::vector<u32> contents() const;

 private:
  struct Byte {
    u8 value = 0;
    bool is_written = false;
    bool is_invariant = false;
    std::optional<backend::ir::AtomicOp> commutes_with{};  // of the pending writes
    u32 pending = 0;
  };
  struct Acknowledgement {
    u32 item;
    u64 address;
  };

  std::vector<Byte> bytes_;
  std::vector<Path> paths_;  // by block
  std::vector<Acknowledgement> due_;
  bool is_weakly_ordered_;
};

}  // namespace r600cl::test
