// Stores and atomics, which go through a RAT.
#pragma once

#include "simulator/shader/launch.h"

namespace r600cl::sim {

constexpr bool is_raw_store(hw::RatOp op) {
  return op == hw::RatOp::StoreRaw || op == hw::RatOp::StoreDword;
}
constexpr bool is_store(hw::RatOp op) {
  return is_raw_store(op) || op == hw::RatOp::StoreTyped || op == hw::RatOp::StoreShort ||
         op == hw::RatOp::StoreByte;
}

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
u32 data_channels(const hw::RatWrite& write, hw::Isa isa);

// A RAT instruction with the four rows of each of its registers.
struct Store {
  const StoreStep& step;
  const u32* index;
  const u32* data;
  LaneMask lanes;
};

// The bytes that a lane addresses. Empty if it may not, and that rule is switched off.
Memory target_of(const Launch& launch, const Store& store, u32 lane);

void write_to_rat(const Launch& launch, const Store& store);

}  // namespace r600cl::sim
