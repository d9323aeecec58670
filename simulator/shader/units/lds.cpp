#include "simulator/shader/units/lds.h"

#include <fmt/format.h>

#include "hardware/isa/atomics.h"
#include "simulator/shader/units/chunk.h"

namespace r600cl::sim {
namespace {

using hw::LdsOp;

R600CL_LANES Chunk operand(const MicroOp& op, const AluState& state, u32 number, u32 first_lane) {
  return load(state.registers + op.operand[number] + first_lane / kChunkLanes * op.stride[number]);
}

[[gnu::cold]] void refuse_range(const MicroOp& op, const AluState& state, u32 lane) {
  state.launch->refuse(hw::Rule::LdsAddress,
                       fmt::format("it addresses byte {}, and the work-group has {} bytes",
                                   state.operand(op, 0, lane), state.launch->footprint.lds_bytes),
                       op.group);
}

R600CL_LANES Chunk narrowed(LdsOp op, Chunk dwords, Chunk address) {
  const u32 unused = 32 - 8 * bytes_of(op);
  const Chunk at_top = dwords << (unused - (address & (4 - bytes_of(op))) * 8);
  if (op == LdsOp::UbyteReadRet || op == LdsOp::UshortReadRet) return at_top >> unused;
  return __builtin_bit_cast(Chunk,
                            __builtin_bit_cast(Condition, at_top) >> static_cast<i32>(unused));
}

// Lanes take their turns in order, as they may share an address.
template <class Update>
R600CL_LANES void update_lanes(const MicroOp& op, const AluState& state, u32 first, ChunkMask mask,
                               Update update) {
  const Chunk address = operand(op, state, 0, first);
  const Chunk b = operand(op, state, 1, first);
  const Chunk c = operand(op, state, 2, first);
  u32* lds = state.lds;
  u32* result = state.result(op) + first;
  for (const u32 lane : LanesOf{mask}) {
    u32& dword = lds[address[lane] / 4];
    result[lane] = std::exchange(dword, update(dword, b[lane], c[lane]));
  }
}

R600CL_LANES void write_dwords(u32* lds, Chunk index, Chunk values, ChunkMask mask) {
  u32 start = 0;
  if (is_consecutive(index, mask, start) && static_cast<i32>(start) >= 0) {
    store_where(mask, lds + start, values);
    return;
  }
  for (const u32 lane : LanesOf{mask}) lds[index[lane]] = values[lane];
}

R600CL_LANES void access(const MicroOp& op, AluState& state, LaneMask lanes) {
  const auto lds_op = static_cast<LdsOp>(op.detail);
  const u32 lds_bytes = state.launch->footprint.lds_bytes;
  auto* bytes = reinterpret_cast<std::byte*>(state.lds);
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    ChunkMask mask = chunk_of(lanes, first);
    if (mask == 0) continue;
    const Chunk address = operand(op, state, 0, first);
    if (const ChunkMask outside = mask_of(address >= lds_bytes) & mask) {
      refuse_range(op, state, first + std::countr_zero(outside));
      mask &= ~outside;
      if (mask == 0) continue;
    }

    if (only_reads(lds_op)) {
      Chunk values = read_dwords(bytes, lds_bytes / 4 + kLdsPaddingDwords, address / 4, mask);
      if (lds_op != LdsOp::ReadRet) values = narrowed(lds_op, values, address);
      store_where(mask, state.result(op) + first, values);
    } else if (lds_op == LdsOp::Write) {
      write_dwords(state.lds, address / 4, operand(op, state, 1, first), mask);
    } else if (only_writes(lds_op)) {
      const Chunk values = operand(op, state, 1, first);
      for (const u32 lane : LanesOf{mask}) {
        const u16 value = values[lane];
        if (lds_op == LdsOp::ShortWrite) {
          std::memcpy(bytes + (address[lane] & ~1U), &value, sizeof value);
        } else {
          bytes[address[lane]] = static_cast<std::byte>(value);
        }
      }
    } else if (without_result(lds_op) == LdsOp::Add) {
      update_lanes(op, state, first, mask,
                   [](u32 old, u32 b, u32 c) { return updated(LdsOp::Add, old, b, c); });
    } else {
      update_lanes(op, state, first, mask,
                   [lds_op](u32 old, u32 b, u32 c) { return updated(lds_op, old, b, c); });
    }
  }
}

}  // namespace

void access_lds(const MicroOp& op, AluState& state) {
  const LaneMask lanes = state.active & std::exchange(state.guard, kAllLanes);
  if (state.sample != nullptr) {
    Row spare;
    const auto lds_op = static_cast<LdsOp>(op.detail);
    state.sample->note_lds(state.operand_row(op, 0, spare), lanes,
                           !only_reads(lds_op) && !only_writes(lds_op));
  }
  on_host<access>(state.launch->options.vectors, op, state, lanes);
}

}  // namespace r600cl::sim
