// The inspector's part in ALU clauses.
#include <cmath>

#include <fmt/format.h>

#include "hardware/isa/approximation.h"
#include "hardware/isa/floats.h"
#include "simulator/shader/strict/inspector.h"
#include "simulator/shader/units/lds.h"
#include "simulator/shader/units/rows.h"
#include "simulator/shader/units/special.h"

namespace r600cl::sim {
namespace {

using hw::AluOp;
using hw::Rule;

constexpr bool truncates(AluOp op) { return op == AluOp::FltToInt || op == AluOp::FltToUint; }
constexpr bool is_relative(Code code) {
  return code == code_of(Special::ReadRelative) || code == code_of(Special::WriteRelative);
}

// The micro-ops that run one at a time, with something done before or after.
constexpr auto kWatched = [] {
  std::array<bool, kCodes> watched{};
  for (u16 number = 0; number < kCodes; ++number) {
    const auto code = static_cast<Code>(number);
    const auto op = opcode_of(code);
    watched[number] = op ? info(*op).approximate() || truncates(*op)
                         : is_relative(code) || code == code_of(Special::Lds);
  }
  return watched;
}();

void check_operand(const MicroOp& op, const AluState& state) {
  const AluOp opcode = *opcode_of(op.code);
  const bool turns = opcode == AluOp::Sin || opcode == AluOp::Cos;
  if (!turns && !truncates(opcode)) return;
  for (const u32 lane : LanesOf{state.active}) {
    const float value = hw::as_float(state.operand(op, 0, lane));
    const bool has_fraction =
        std::abs(value) < 0x1p23F && static_cast<float>(static_cast<i32>(value)) != value;
    if (turns ? std::abs(value) > 0.5F : has_fraction) {
      state.launch->refuse(turns ? Rule::TrigRange : Rule::ConversionFraction,
                           fmt::format("the operand in lane {} is {}", lane, value), op.group);
      return;
    }
  }
}

void check_relative(const MicroOp& op, const AluState& state) {
  for (const u32 lane : LanesOf{state.active}) {
    if (const i64 gpr = relative_gpr(op, state, lane); gpr < 0 || gpr >= state.launch->plan.gprs) {
      state.launch->refuse(
          Rule::GprRange,
          fmt::format("AR makes it register {}, of {}", gpr, state.launch->plan.gprs), op.group);
      return;
    }
  }
}

// Silicon gives the same result for the same operand, so the position depends on nothing else.
float position_of(const CoreOptions& options, AluOp op, u32 operand) {
  if (options.approximation != Approximation::Seeded)
    return options.approximation == Approximation::Low ? -1 : 1;
  const u64 bits = scramble(scramble(u64{options.seed} << 8 | static_cast<u8>(op)) + operand);
  return static_cast<float>(static_cast<i32>(bits)) * 0x1p-31F;
}

}  // namespace

void Inspector::run_alu(Tile& tile, std::span<const MicroOp> ops, AluState& state) {
  if (memory_.may_write_constants()) check_kcache(ops);
  AluState twin{.launch = launch_,
                .registers = twins_[tile.number].frame.at(0),
                .lds = twin_lds_.data(),
                .active = state.active};
  while (!ops.empty()) {
    const size_t plain =
        std::ranges::find_if(
            ops, [](const MicroOp& op) { return kWatched[static_cast<u16>(op.code)]; }) -
        ops.begin();
    if (plain == 0) {
      run_watched(tile, ops.front(), state, twin);
    } else {
      run_micro_ops(ops.first(plain), state);
      run_micro_ops(ops.first(plain), twin);
    }
    if (state.failed != twin.failed) {
      launch_->refuse(Rule::UndefinedValue,
                      fmt::format("the test in lane {} depends on something that was never written",
                                  std::countr_zero(state.failed ^ twin.failed)));
    }
    ops = ops.subspan(std::max<size_t>(plain, 1));
  }
}

void Inspector::run_watched(Tile& tile, const MicroOp& op, AluState& state, AluState& twin) {
  if (op.code == code_of(Special::Lds)) {
    require_defined(tile, op.operand[0], state.active & state.guard, "the address", op.group);
    check_lds(tile, op, state);
  } else if (is_relative(op.code)) {
    require_defined(tile, op.operand[0], state.active, "AR", op.group);
    check_relative(op, state);
  } else {
    check_operand(op, state);
    if (info(*opcode_of(op.code)).approximate()) return perturb(op, state, twin);
  }
  run_micro_ops({&op, 1}, state);
  run_micro_ops({&op, 1}, twin);
}

void Inspector::perturb(const MicroOp& op, AluState& state, AluState& twin) const {
  const AluOp opcode = *opcode_of(op.code);
  const auto result = [&](u32 operand) {
    return hw::approximate(opcode, operand, position_of(launch_->options, opcode, operand));
  };
  std::optional<std::pair<u32, u32>> last;  // lanes often agree, and twins nearly always
  const auto remembered = [&](u32 operand) {
    if (!last || last->first != operand) last = {operand, result(operand)};
    return last->second;
  };
  for (const u32 lane : LanesOf{state.active}) {
    state.result(op)[lane] = remembered(state.operand(op, 0, lane));
    twin.result(op)[lane] = remembered(twin.operand(op, 0, lane));
  }
}

void Inspector::check_lds(const Tile& tile, const MicroOp& op, const AluState& state) {
  const auto lds_op = static_cast<hw::LdsOp>(op.detail);
  const LaneMask lanes = state.active & state.guard;
  const u32* addresses = state.registers + op.operand[0];
  Row spread;
  if (is_constant(op.operand[0])) {
    fill_row(launch_->options.vectors, spread.data(), *addresses);
    addresses = spread.data();
  }
  const Extent extent = extent_of(launch_->options.vectors, addresses, lanes);
  const u32 bytes = bytes_of(lds_op);
  if (extent.bits % bytes != 0) {
    launch_->refuse(Rule::LdsAddress, fmt::format("an address is no multiple of {}", bytes),
                    op.group);
  }
  // The unit refuses what is out of range.
  if (extent.greatest >= launch_->footprint.lds_bytes || !launch_->enforces(Rule::Race)) return;
  const LdsAccess access{tile.first_wavefront, addresses, lanes, bytes};
  std::optional<std::string> race;
  if (only_reads(lds_op)) race = lds_races_.read(access);
  if (only_writes(lds_op)) race = lds_races_.write(access);
  if (race) launch_->refuse(Rule::Race, std::move(*race), op.group);
}

void Inspector::check_kcache(std::span<const MicroOp> ops) const {
  for (const MicroOp& op : ops) {
    for (const Place place : op.operand) {
      if (!is_constant(place)) continue;
      const Constant& constant = launch_->plan.constants[constant_at(place)];
      if (constant.buffer == Constant::kLiteral) continue;
      const Memory buffer = launch_->constant_buffers[constant.buffer];
      if (constant.value < buffer.size() / 4)
        memory_.check_constant(buffer.subspan(constant.value * 4, 4), op.group);
    }
  }
}

}  // namespace r600cl::sim
