#include "simulator/shader/units/special.h"

#include "hardware/isa/evaluate.h"

namespace r600cl::sim {
namespace {

void across_slots(hw::AluOp op, u32* registers, u32 lane) {
  hw::SlotOperands operands{};
  u32 row = row::kSlotOperands;
  for (auto& slot : operands) {
    for (u32& operand : slot) operand = registers[place_of_row(row++) + lane];
  }
  row = row::kSlotResults;
  for (const u32 result : hw::evaluate_across_slots(op, operands)) {
    registers[place_of_row(row++) + lane] = result;
  }
}

// Null outside NUM_GPRS.
u32* relative_register(const MicroOp& op, const AluState& state, u32 lane) {
  const i64 gpr = relative_gpr(op, state, lane);
  if (gpr < 0 || gpr >= state.launch->plan.gprs) return nullptr;
  return state.registers + place_of_gpr(gpr, op.detail) + lane;
}

}  // namespace

void run_special(const MicroOp& op, AluState& state) {
  u32* result = state.result(op);
  const LanesOf lanes{state.active};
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
  } else if (op.code == code_of(Special::AcrossSlots)) {
    for (const u32 lane : lanes) across_slots(opcode, state.registers, lane);
  } else if (op.code == code_of(Special::ReadRelative)) {
    // Out of range, the hardware reads R0 and drops writes.
    for (const u32 lane : lanes) {
      const u32* from = relative_register(op, state, lane);
      result[lane] = from != nullptr ? *from : state.registers[place_of_gpr(0, op.detail) + lane];
    }
  } else if (op.code == code_of(Special::WriteRelative)) {
    for (const u32 lane : lanes) {
      if (u32* to = relative_register(op, state, lane)) *to = state.operand(op, 2, lane);
    }
  } else if (op.code == code_of(Special::Guard)) {
    state.guard = 0;
    for (const u32 lane : lanes) state.guard |= LaneMask{a(lane) != 0} << lane;
  }
}

}  // namespace r600cl::sim
