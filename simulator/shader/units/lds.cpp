#include "simulator/shader/units/lds.h"

#include <fmt/format.h>

#include "hardware/isa/atomics.h"
#include "simulator/shader/units/chunk.h"

namespace r600cl::sim {
namespace {

using hw::LdsOp;

[[gnu::cold]] void refuse_range(const MicroOp& op, const AluState& state, u32 lane) {
  state.launch->refuse(hw::Rule::LdsAddress,
                       fmt::format("it addresses byte {}, and the work-group has {} bytes",
                                   state.operand(op, 0, lane), state.launch->footprint.lds_bytes),
                       op.group);
}

[[gnu::noinline]] void note_sample(const MicroOp& op, const AluState& state, LaneMask lanes) {
  const auto lds_op = static_cast<LdsOp>(op.detail);
  Row spare;
  state.sample->note_lds(state.operand_row(op, 0, spare), lanes,
                         !only_reads(lds_op) && !only_writes(lds_op));
}

R600CL_LANES Chunk narrowed(LdsOp op, Chunk dwords, Chunk address) {
  const u32 unused = 32 - 8 * bytes_of(op);
  const Chunk at_top = dwords << (unused - (address & (4 - bytes_of(op))) * 8);
  if (op == LdsOp::UbyteReadRet || op == LdsOp::UshortReadRet) return at_top >> unused;
  return __builtin_bit_cast(Chunk,
                            __builtin_bit_cast(Condition, at_top) >> static_cast<i32>(unused));
}

// The lanes of a chunk whose addresses are in range. Throws a Fault for the others, as a rule.
R600CL_LANES ChunkMask lanes_in_range(const MicroOp& op, const AluState& state, LaneMask lanes,
                                      u32 first) {
  const ChunkMask mask = chunk_of(lanes, first);
  const ChunkMask outside =
      mask_of(load(state.chunk(op, 0, first)) >= state.launch->footprint.lds_bytes) & mask;
  if (outside != 0) [[unlikely]]
    refuse_range(op, state, first + std::countr_zero(outside));
  return mask & ~outside;
}

// Whether all lanes are active, and address consecutive dwords within range.
R600CL_LANES bool is_whole_run(const MicroOp& op, const AluState& state, LaneMask lanes) {
  const u32* addresses = state.chunk(op, 0, 0);
  return lanes == kAllLanes && !is_constant(op.operand[0]) && is_run(addresses, 4) &&
         addresses[0] + sizeof(Row) <= state.launch->footprint.lds_bytes;
}

R600CL_LANES void read(HostVectors vectors, const MicroOp& op, const AluState& state,
                       LaneMask lanes) {
  const auto lds_op = static_cast<LdsOp>(op.detail);
  const auto* lds = reinterpret_cast<const std::byte*>(state.lds);
  if (lds_op == LdsOp::ReadRet && is_whole_run(op, state, lanes)) {
    return copy_row(state.result(op), state.lds + state.operand(op, 0, 0) / 4);
  }
  const u32 bytes = state.launch->footprint.lds_bytes + 4 * kLdsPaddingDwords;
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const ChunkMask mask = lanes_in_range(op, state, lanes, first);
    if (mask == 0) continue;
    u32* result = state.result(op) + first;
    const u32* addresses = state.chunk(op, 0, first);
    const Chunk address = load(addresses);  // which the result may replace
    read_dwords(vectors, result, lds, bytes, addresses, mask);
    if (lds_op != LdsOp::ReadRet)
      store_where(mask, result, narrowed(lds_op, load(result), address));
  }
}

R600CL_LANES void write(HostVectors, const MicroOp& op, const AluState& state, LaneMask lanes) {
  const u32 size = bytes_of(static_cast<LdsOp>(op.detail));
  if (size == 4 && !is_constant(op.operand[1]) && is_whole_run(op, state, lanes)) {
    return copy_row(state.lds + state.operand(op, 0, 0) / 4, state.chunk(op, 1, 0));
  }
  auto* lds = reinterpret_cast<std::byte*>(state.lds);
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const ChunkMask mask = lanes_in_range(op, state, lanes, first);
    if (mask == 0) continue;
    const u32* addresses = state.chunk(op, 0, first);
    const u32* values = state.chunk(op, 1, first);
    if (u32 start = 0;
        size == 4 && is_run(addresses, mask, 4, start) && static_cast<i32>(start) >= 0) {
      store_where(mask, lds + (start & ~3U), load(values));
    } else if (size == 4) {
      for_each_lane(
          mask, [&](u32 lane) { std::memcpy(lds + (addresses[lane] & ~3U), values + lane, 4); });
    } else if (size == 2) {
      for (const u32 lane : LanesOf{mask})
        std::memcpy(lds + (addresses[lane] & ~1U), values + lane, 2);
    } else {
      for (const u32 lane : LanesOf{mask}) std::memcpy(lds + addresses[lane], values + lane, 1);
    }
  }
}

// Lanes take their turns in order, as they may share an address.
R600CL_LANES void update(HostVectors, const MicroOp& op, const AluState& state, LaneMask lanes) {
  const auto lds_op = static_cast<LdsOp>(op.detail);
  u32* lds = state.lds;
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const ChunkMask mask = lanes_in_range(op, state, lanes, first);
    const u32* addresses = state.chunk(op, 0, first);
    const u32* b = state.chunk(op, 1, first);
    const u32* c = state.chunk(op, 2, first);
    u32* result = state.result(op) + first;
    const auto apply = [&](LdsOp which, u32 lane) {
      u32& dword = lds[addresses[lane] / 4];
      return std::exchange(dword, updated(which, dword, b[lane], c[lane]));
    };
    if (lds_op == LdsOp::Add) {
      for_each_lane(mask, [&](u32 lane) { apply(LdsOp::Add, lane); });
    } else if (lds_op == LdsOp::AddRet) {
      for_each_lane(mask, [&](u32 lane) { result[lane] = apply(LdsOp::Add, lane); });
    } else {
      for (const u32 lane : LanesOf{mask}) result[lane] = apply(lds_op, lane);
    }
  }
}

}  // namespace

void access_lds(const MicroOp& op, AluState& state) {
  const LaneMask lanes = state.active & std::exchange(state.guard, kAllLanes);
  const auto lds_op = static_cast<LdsOp>(op.detail);
  if (state.sample != nullptr) [[unlikely]]
    note_sample(op, state, lanes);
  const HostVectors vectors = state.launch->options.vectors;
  if (only_reads(lds_op)) return on_host<read>(vectors, op, state, lanes);
  if (only_writes(lds_op)) return on_host<write>(vectors, op, state, lanes);
  on_host<update>(vectors, op, state, lanes);
}

}  // namespace r600cl::sim
