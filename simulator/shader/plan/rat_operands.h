// What each store and atomic takes from its registers, and how many bytes it writes.
#pragma once

#include <algorithm>
#include <bit>

#include "hardware/isa/atomics.h"
#include "simulator/shader/plan/plan.h"

namespace r600cl::sim {

constexpr bool is_raw_store(hw::RatOp op) {
  return op == hw::RatOp::StoreRaw || op == hw::RatOp::StoreDword;
}
constexpr bool is_store(hw::RatOp op) {
  return is_raw_store(op) || op == hw::RatOp::StoreTyped || op == hw::RatOp::StoreShort ||
         op == hw::RatOp::StoreByte;
}

// MSKOR without a result is how bytes and shorts are stored, so it counts as a plain store.
constexpr bool is_atomic(hw::RatOp op) { return !is_store(op) && op != hw::RatOp::Mskor; }

struct StoreShape {
  u32 unit;   // the bytes that an index counts
  u32 bytes;  // those from there that a lane may write
};

constexpr StoreShape shape_of(const hw::RatWrite& write) {
  if (write.op == hw::RatOp::StoreByte) return {1, 1};
  if (write.op == hw::RatOp::StoreShort) return {2, 2};
  return {4, is_raw_store(write.op) ? 4 * std::max<u32>(std::bit_width(write.access.mask), 1) : 4};
}

inline constexpr u32 kCoordinates = 3;  // of an image

// A bit for each channel of its data that the instruction may use.
inline u32 data_channels(const hw::RatWrite& write, hw::Isa isa) {
  using hw::RatOp;
  if (is_raw_store(write.op)) return write.access.mask;
  if (write.op == RatOp::StoreTyped) return 0xF;
  const RatOp op = without_result(write.op);
  return (op != RatOp::Nop ? 1U : 0) | (returns(write.op) ? 1U << hw::kReturnSlotChannel : 0) |
         (op == RatOp::Mskor ? 1U << hw::kMskorMaskChannel : 0) |
         (op == RatOp::CmpxchgInt ? 1U << hw::compare_channel(isa) : 0);
}

}  // namespace r600cl::sim
