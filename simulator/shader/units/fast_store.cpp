#include "simulator/shader/units/fast_store.h"

#include "hardware/isa/atomics.h"
#include "simulator/shader/units/patterns.h"

namespace r600cl::sim {
namespace {

using hw::RatOp;

R600CL_LANES bool is_in_range(const RatTarget& rat, const Store& store, StoreShape shape) {
  const u64 bytes = std::min(rat.memory.size(), 4 * kGiB);
  if (bytes < shape.bytes) return false;
  const u32 last = (bytes - shape.bytes) >> std::countr_zero(shape.unit);
  LaneMask outside = 0;
#pragma unroll
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    outside |= LaneMask{mask_of(load(store.index + first) > last)} << first;
  }
  return (outside & store.lanes) == 0;
}

// Most masked stores are of one byte or one short. Returns which, or zero.
R600CL_LANES u32 narrow_to_masks(Row& starts, const Store& store) {
  const u32* masks = store.data + place_of_row(hw::kMskorMaskChannel);
  const u32 bytes = std::popcount(masks[std::countr_zero(store.lanes)]) == 8 ? 1 : 2;
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const Chunk mask = load(masks + first);
    const SignedChunk highest = -((mask > 0xFF) + (mask > 0xFFFF) + (mask > 0xFFFFFF));
    const Chunk skipped = __builtin_bit_cast(Chunk, highest) & -bytes;
    const Chunk expected = splat((1U << 8 * bytes) - 1) << 8 * skipped;
    const SignedChunk is_other = mask != expected || (load(store.data + first) & ~mask) != 0;
    if ((mask_of(is_other) & chunk_of(store.lanes, first)) != 0) return 0;
    sim::store(&starts[first], load(&starts[first]) + skipped);
  }
  return bytes;
}

R600CL_LANES u32 find_spans(HostVectors, const RatTarget& rat, const Store& store, Row& starts) {
  const hw::RatWrite& write = store.step.instruction;
  const StoreShape shape = shape_of(write);
  const bool has_gaps = is_raw_store(write.op) && write.access.mask + 1U != 1U << shape.bytes / 4;
  if (!rat.holds_dwords || has_gaps || !is_in_range(rat, store, shape)) return 0;
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    sim::store(&starts[first], load(store.index + first) << std::countr_zero(shape.unit));
  }
  return without_result(write.op) == RatOp::Mskor ? narrow_to_masks(starts, store) : shape.bytes;
}

template <class T>
R600CL_LANES void store_narrow(std::byte* memory, const Row& starts, const Store& store) {
  using Narrow = Vector<T>;
  const u32 shifts = store.step.instruction.op == RatOp::Mskor ? 3 : 0;
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const ChunkMask mask = chunk_of(store.lanes, first);
    if (mask == 0) continue;
    const Chunk start = load(&starts[first]);
    const Narrow values =
        __builtin_convertvector(load(store.data + first) >> 8 * (start & shifts), Narrow);
    if (mask == kWholeChunk && mask_of(start - start[0] != kLaneNumbers * u32{sizeof(T)}) == 0) {
      std::memcpy(memory + start[0], &values, sizeof values);
      continue;
    }
    const auto each = __builtin_bit_cast(std::array<T, kChunkLanes>, values);
    for (const u32 lane : LanesOf{mask})
      std::memcpy(memory + starts[first + lane], &each[lane], sizeof(T));
  }
}

R600CL_LANES bool store_bytes(HostVectors vectors, const RatTarget& rat, const Store& store) {
  Row starts;
  const u32 bytes = find_spans(vectors, rat, store, starts);
  if (bytes == 1) store_narrow<u8>(rat.memory.data(), starts, store);
  if (bytes == 2) store_narrow<u16>(rat.memory.data(), starts, store);
  return bytes != 0;
}

R600CL_LANES void store_pairs(u32* memory, const u32* indices, const u32* data, ChunkMask mask) {
  const Chunk x = load(data);
  const Chunk y = load(data + place_of_row(1));
  const std::array pairs{
      __builtin_shufflevector(x, y, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
      __builtin_shufflevector(x, y, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)};
  if (mask == kWholeChunk && mask_of(load(indices) - indices[0] != kLaneNumbers * 2) == 0) {
    std::memcpy(memory + indices[0], pairs.data(), sizeof pairs);
    return;
  }
  for (const u32 lane : LanesOf{mask}) {
    std::memcpy(memory + indices[lane], reinterpret_cast<const u32*>(pairs.data()) + 2 * lane, 8);
  }
}

R600CL_LANES void store_quads(u32* memory, const u32* indices, const u32* data, ChunkMask mask) {
  std::array<Chunk, 4> quads;
  for (u32 i = 0; i < 4; ++i) quads[i] = load(data + place_of_row(i));
  transpose_quads(quads);
  for (const u32 lane : LanesOf{mask}) {
    std::memcpy(memory + indices[lane],
                reinterpret_cast<u32*>(&quads[lane % 4]) + round_down(lane, 4), 16);
  }
}

// Of 1, 2 or 4 dwords.
R600CL_LANES bool store_dwords(HostVectors vectors, const RatTarget& rat, const Store& store,
                               u32 dwords) {
  if (!is_in_range(rat, store, {4, 4 * dwords})) return false;
  auto* memory = reinterpret_cast<u32*>(rat.memory.data());
  const auto [step, indices, data, lanes] = store;
  if (dwords == 1 && lanes == kAllLanes && is_run(indices, 1)) {
    copy_row(memory + indices[0], data);
    prefetch_later_row<u32>(memory + indices[0]);
    return true;
  }
#pragma nounroll
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const ChunkMask mask = chunk_of(lanes, first);
    if (mask == 0) continue;
    if (dwords == 1) write_dwords(vectors, memory, load(indices + first), load(data + first), mask);
    if (dwords == 2) store_pairs(memory, indices + first, data + first, mask);
    if (dwords == 4) store_quads(memory, indices + first, data + first, mask);
  }
  return true;
}

}  // namespace

Spans spans_of(const Launch& launch, const Store& store) {
  Spans spans;
  spans.bytes =
      on_host<find_spans>(launch.options.vectors)(launch.rats[store.step.rat], store, spans.starts);
  return spans;
}

bool try_fast_store(const Launch& launch, const Store& store) {
  const hw::RatWrite& write = store.step.instruction;
  const RatTarget& rat = launch.rats[store.step.rat];
  if (!rat.holds_dwords) return false;
  if (write.op == RatOp::StoreTyped || is_raw_store(write.op)) {
    const u32 mask = is_raw_store(write.op) ? write.access.mask : 0x1;
    return (mask == 0x1 || mask == 0x3 || mask == 0xF) &&
           on_host<store_dwords>(launch.options.vectors)(rat, store, std::bit_width(mask));
  }
  return !is_atomic(write.op) && on_host<store_bytes>(launch.options.vectors)(rat, store);
}

}  // namespace r600cl::sim
