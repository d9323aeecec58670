// Arithmetic that placement and the sizing of slabs share.
#pragma once

#include "runtime/pool/pool.h"

namespace r600cl::pool {

// So that the next small block does not make a slab move again.
constexpr u64 with_margin(u64 bytes) { return bytes + bytes / 16; }

u64 bytes_where(Blocks blocks, auto condition) {
  u64 bytes = 0;
  for (const Block* block : blocks) bytes += condition(*block) ? block->bytes() : 0;
  return bytes;
}

inline u64 total_bytes(Blocks blocks) {
  return bytes_where(blocks, [](const Block&) { return true; });
}

}  // namespace r600cl::pool
