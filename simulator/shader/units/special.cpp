#include "simulator/shader/units/special.h"

#include "hardware/isa/evaluate.h"
#include "simulator/shader/units/rows.h"

namespace r600cl::sim {
namespace {

u32 reduce(hw::AluOp op, const u32* registers, u32 lane) {
  std::array<u32, 2 * hw::kChannels> operands{};
  u32 row = row::kSlotOperands;
  for (u32& operand : operands) operand = registers[place_of_row(row++) + lane];
  return hw::reduce(op, operands);
}

// Visits each row that some lanes address, with those lanes. It is null outside NUM_GPRS.
void for_each_relative_row(const MicroOp& op, const AluState& state, auto visit) {
  const auto row_of = [&](u32 lane) -> u32* {
    const i64 gpr = relative_gpr(op, state, lane);
    if (gpr < 0 || gpr >= state.launch->plan.gprs) return nullptr;
    return state.registers + place_of_gpr(gpr, op.detail);
  };
  Row spare;
  const Extent extent =
      extent_of(state.launch->options.vectors, state.operand_row(op, 0, spare), state.active);
  if (extent.least == extent.greatest)
    return visit(row_of(std::countr_zero(state.active)), state.active);
  for (const u32 lane : LanesOf{state.active}) visit(row_of(lane), LaneMask{1} << lane);
}

void copy_some(const AluState& state, u32* to, const u32* from, LaneMask lanes) {
  if (!std::has_single_bit(lanes))
    return copy_lanes(state.launch->options.vectors, to, from, lanes);
  to[std::countr_zero(lanes)] = from[std::countr_zero(lanes)];
}

}  // namespace

void run_special(const MicroOp& op, AluState& state) {
  u32* result = state.result(op);
  const LanesOf lanes{state.active};
  const HostVectors vectors = state.launch->options.vectors;
  const auto a = [&](u32 lane) { return state.operand(op, 0, lane); };
  const auto opcode = static_cast<hw::AluOp>(op.detail);

  if (op.code == code_of(Special::ModifyOperand)) {
    for (const u32 lane : lanes) {
      result[lane] = hw::modify_operand(a(lane), (op.detail & kAbs) != 0, (op.detail & kNeg) != 0);
    }
  } else if (op.code == code_of(Special::ModifyResult)) {
    const auto omod = static_cast<hw::OutputModifier>(op.detail % kClamp);
    for (const u32 lane : lanes) {
      result[lane] = hw::modify_result<hw::Flushing::ByHost>(a(lane), omod, op.detail >= kClamp);
    }
  } else if (op.code == code_of(Special::CountLowerLanes)) {
    const u32 last_lane = state.launch->chip.wave_lanes - 1;
    for (const u32 lane : lanes)
      result[lane] = hw::count_lower_lanes(opcode, a(lane), lane & last_lane);
  } else if (op.code == code_of(Special::Reduction)) {
    for (const u32 lane : lanes) result[lane] = reduce(opcode, state.registers, lane);
  } else if (op.code == code_of(Special::ReadRelative)) {
    // Out of range, the hardware reads R0 and drops writes.
    for_each_relative_row(op, state, [&](const u32* row, LaneMask some) {
      copy_some(state, result, row != nullptr ? row : state.registers + place_of_gpr(0, op.detail),
                some);
    });
  } else if (op.code == code_of(Special::WriteRelative)) {
    Row spare;
    const u32* values = state.operand_row(op, 2, spare);
    for_each_relative_row(op, state, [&](u32* row, LaneMask some) {
      if (row != nullptr) copy_some(state, row, values, some);
    });
  } else if (op.code == code_of(Special::Guard)) {
    static constexpr Row kZeros{};
    Row spare;
    state.guard = differing_lanes(vectors, state.operand_row(op, 0, spare), kZeros.data());
  }
}

}  // namespace r600cl::sim
