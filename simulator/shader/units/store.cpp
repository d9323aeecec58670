#include "simulator/shader/units/store.h"

#include <atomic>

#include <fmt/format.h>

#include "hardware/isa/atomics.h"
#include "simulator/shader/fault.h"
#include "simulator/shader/units/patterns.h"

namespace r600cl::sim {
namespace {

using hw::RatOp;
using hw::Rule;

template <class T>
void put(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// The size of what an index counts, and the bytes from there that a lane may write.
struct Shape {
  u32 unit;
  u32 bytes;
};

Shape shape_of(const hw::RatWrite& write) {
  if (write.op == RatOp::StoreByte) return {1, 1};
  if (write.op == RatOp::StoreShort) return {2, 2};
  return {4, is_raw_store(write.op) ? 4 * std::max<u32>(std::bit_width(write.access.mask), 1) : 4};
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

// Returns the lanes that it leaves to write_lane().
R600CL_LANES LaneMask store_raw(HostVectors vectors, Memory rat, const Store& store, u32 channels) {
  auto* memory = reinterpret_cast<u32*>(rat.data());
  const u32 dwords = std::min<u64>(rat.size() / 4, ~0U / 2);
  if (dwords < 4 || (channels != 0x1 && channels != 0x3 && channels != 0xF)) return store.lanes;
  const u32 last = dwords - std::bit_width(channels);
  const auto [step, indices, data, lanes] = store;
  if (channels == 0x1 && lanes == kAllLanes && is_run(indices, 1) &&
      fits_within(indices[0], kLanes, dwords)) {
    copy_row(memory + indices[0], data);
    prefetch_later_row(memory + indices[0]);
    return 0;
  }
  LaneMask left = 0;
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const ChunkMask mask = chunk_of(lanes, first);
    if (mask == 0) continue;
    if ((mask_of(load(indices + first) > last) & mask) != 0) [[unlikely]] {
      left |= LaneMask{mask} << first;
    } else if (channels == 0x1) {
      write_dwords(vectors, memory, load(indices + first), load(data + first), mask);
    } else if (channels == 0x3) {
      store_pairs(memory, indices + first, data + first, mask);
    } else {
      store_quads(memory, indices + first, data + first, mask);
    }
  }
  return left;
}

// Most masked stores are of one byte or one short, which the host can store without a lock.
bool store_whole_bytes(std::byte* dword, u32 value, u32 mask) {
  if (mask == 0 || (value & ~mask) != 0) return false;
  const u32 shift = std::countr_zero(mask);
  if (shift % 8 == 0 && mask >> shift == 0xFF) {
    put<u8>(dword + shift / 8, value >> shift);
  } else if (shift % 16 == 0 && mask >> shift == 0xFFFF) {
    put<u16>(dword + shift / 8, value >> shift);
  } else {
    return false;
  }
  return true;
}

u32 update_atomically(std::byte* at, RatOp op, u32 value, u32 other) {
  const std::atomic_ref dword(*reinterpret_cast<u32*>(at));
  if (without_result(op) == RatOp::Add) return dword.fetch_add(value);
  u32 old = dword.load();
  while (true) {
    const u32 updated = hw::updated(op, old, value, other);
    if (updated == old || dword.compare_exchange_weak(old, updated)) return old;
  }
}

void write_lane(const Launch& launch, const Store& store, u32 lane, std::byte* to) {
  const hw::RatWrite& write = store.step.instruction;
  const auto data = [&](u32 channel) { return store.data[place_of_row(channel) + lane]; };
  if (is_raw_store(write.op)) {
    for (const u32 channel : LanesOf{write.access.mask}) put(to + 4 * channel, data(channel));
  } else if (write.op == RatOp::StoreByte) {
    put<u8>(to, data(0));
  } else if (write.op == RatOp::StoreShort) {
    put<u16>(to, data(0));
  } else if (write.op != RatOp::Mskor ||
             !store_whole_bytes(to, data(0), data(hw::kMskorMaskChannel))) {
    const u32 other = without_result(write.op) == RatOp::Mskor
                          ? hw::kMskorMaskChannel
                          : hw::compare_channel(launch.plan.program.isa);
    const u32 old = update_atomically(to, write.op, data(0), data(other));
    // LLVM's atomics have the returning opcodes, and neither a slot nor a buffer.
    const Memory slots = launch.rats[store.step.rat].returns;
    if (const u32 slot = data(hw::kReturnSlotChannel);
        returns(write.op) && slot < slots.size() / 4) {
      put(&slots[u64{slot} * 4], old);
    }
  }
}

[[gnu::cold]] Memory refuse_target(const Launch& launch, const Store& store, u32 lane) {
  const hw::RatWrite& write = store.step.instruction;
  const RatTarget& rat = launch.rats[store.step.rat];
  const auto [unit, bytes] = shape_of(write);
  if (!rat.bound) {
    launch.refuse(Rule::Unbound, fmt::format("nothing is bound as RAT {}", write.rat));
  } else {
    launch.refuse(Rule::OutOfRange,
                  fmt::format("it writes {} bytes at {} of RAT {}, which has {} bytes", bytes,
                              u64{store.index[lane]} * unit, write.rat, rat.memory.size()));
  }
  return {};
}

Memory texel_of(const Launch& launch, const Store& store, u32 lane) {
  const hw::RatWrite& write = store.step.instruction;
  const TypedTarget& target = *launch.rats[store.step.rat].typed;
  const auto [x, y, z] = std::array{store.index[lane], store.index[place_of_row(1) + lane],
                                    store.index[place_of_row(2) + lane]};
  const Memory texel = target.texel(x, y, z);
  if (!target.is_modelled() || write.path != hw::CfOp::MemRat ||
      (!texel.empty() && write.op != RatOp::StoreTyped && texel.size() != shape_of(write).bytes)) {
    throw Fault{
        Rule::BadState,
        fmt::format("RAT {} is tiled, or has a format that is not simulated for this operation",
                    write.rat)};
  }
  if (texel.empty()) {
    launch.refuse(Rule::OutOfRange,
                  fmt::format("it writes texel ({}, {}, {}), outside RAT {}", x, y, z, write.rat));
  }
  return texel;
}

}  // namespace

u32 data_channels(const hw::RatWrite& write, hw::Isa isa) {
  if (is_raw_store(write.op)) return write.access.mask;
  if (write.op == RatOp::StoreTyped) return 0xF;
  const RatOp op = without_result(write.op);
  return (op != RatOp::Nop ? 1U : 0) | (returns(write.op) ? 1U << hw::kReturnSlotChannel : 0) |
         (op == RatOp::Mskor ? 1U << hw::kMskorMaskChannel : 0) |
         (op == RatOp::CmpxchgInt ? 1U << hw::compare_channel(isa) : 0);
}

Memory target_of(const Launch& launch, const Store& store, u32 lane) {
  const RatTarget& rat = launch.rats[store.step.rat];
  if (rat.typed) return texel_of(launch, store, lane);
  const auto [unit, bytes] = shape_of(store.step.instruction);
  const u64 start = u64{store.index[lane]} * unit;
  if (!fits_within(start, bytes, rat.memory.size())) return refuse_target(launch, store, lane);
  return rat.memory.subspan(start, bytes);
}

void write_to_rat(const Launch& launch, const Store& store) {
  const hw::RatWrite& write = store.step.instruction;
  const RatTarget& rat = launch.rats[store.step.rat];
  const bool is_typed = write.op == RatOp::StoreTyped;
  LaneMask left = store.lanes;
  if (rat.holds_dwords && (is_typed || is_raw_store(write.op))) {
    left = on_host<store_raw>(launch.options.vectors)(rat.memory, store,
                                                      is_typed ? 1U : write.access.mask);
  }
  for (const u32 lane : LanesOf{left}) {
    const Memory target = target_of(launch, store, lane);
    if (target.empty()) continue;
    if (is_typed && rat.typed) {
      std::array<u32, 4> color{};
      for (u32 channel = 0; channel < 4; ++channel)
        color[channel] = store.data[place_of_row(channel) + lane];
      rat.typed->pack(color, target);
    } else {
      write_lane(launch, store, lane, target.data());
    }
  }
}

}  // namespace r600cl::sim
