// The inspector's part in ALU clauses.
#include "simulator/shader/strict/inexact.h"
#include "simulator/shader/strict/inspector.h"
#include "simulator/shader/units/lds.h"
#include "simulator/shader/units/rows.h"
#include "simulator/shader/units/special.h"

namespace r600cl::sim {
namespace {

using hw::Rule;

constexpr bool is_relative(MicroOpcode code) {
  return code >= code_of(Special::ReadRelative) && code <= code_of(Special::ReadAfterRelative);
}

constexpr auto kWatched = [] {
  std::array<bool, kMicroOpcodes> watched{};
  for (u16 number = 0; number < kMicroOpcodes; ++number) {
    const auto code = static_cast<MicroOpcode>(number);
    const auto op = opcode_of(code);
    watched[number] = op ? info(*op).approximate() || *op == hw::AluOp::FltToInt
                         : is_relative(code) || code == code_of(Special::Lds);
  }
  return watched;
}();

void check_relative(const MicroOp& op, const AluState& state) {
  const Launch& launch = *state.launch;
  for (const u32 lane : LanesOf{state.active}) {
    const i64 gpr = relative_gpr(op, state, lane);
    if (gpr < 0 || gpr >= launch.plan.gprs) {
      return launch.refuse(Rule::GprRange,
                           fmt::format("AR makes it register {}, of {}", gpr, launch.plan.gprs),
                           op.alu_group);
    }
    if (op.code == code_of(Special::ReadAfterRelative) && gpr == state.operand(op, 2, lane)) {
      return launch.refuse(Rule::RelativeWriteHazard, fmt::format("AR chose register {}", gpr),
                           op.alu_group);
    }
  }
}

}  // namespace

bool Inspector::watches(const MicroOp& op) {
  if (op.code == code_of(Special::Double)) return info(static_cast<hw::AluOp>(op.detail)).rough();
  return kWatched[static_cast<u16>(op.code)];
}

void Inspector::run_alu(Tile& tile, std::span<const MicroOp> ops, AluState& state) {
  if (memory_.has_written_constants()) check_kcache(ops);
  for (; !ops.empty(); ops = ops.subspan(ops.front().covered)) {
    if (watches(ops.front())) {
      run_watched(tile, ops.front(), state);
    } else {
      run_unwatched(tile, ops.front(), state);
    }
  }
}

std::optional<AluState> Inspector::twin_of(const Tile& tile, const AluState& state) {
  Twin& twin = twins_[tile.number];
  if (!twin.awake) return std::nullopt;
  AluState copy = state;
  copy.registers = twin.frame.at(0);
  copy.lds = twin_lds_.data();
  copy.sample = nullptr;
  return copy;
}

void Inspector::run_unwatched(const Tile& tile, const MicroOp& op, AluState& state) {
  std::optional<AluState> twin = twin_of(tile, state);
  run_micro_op(op, state);
  if (!twin) return;
  run_micro_op(op, *twin);
  if (const LaneMask lanes = (state.failed ^ twin->failed) & state.active) {
    refuse_undefined("the test", lanes, (&op)[op.covered - 1].alu_group);
  }
}

void Inspector::run_watched(Tile& tile, const MicroOp& op, AluState& state) {
  if (op.code == code_of(Special::Lds)) return run_lds(tile, op, state);
  if (is_relative(op.code)) {
    require_defined(tile, op.operand[0], state.active, "AR", op.alu_group);
    check_relative(op, state);
    return run_unwatched(tile, op, state);
  }
  auto* run = run_rough;
  if (const auto opcode = opcode_of(op.code)) {
    check_operand(op, state);
    run = info(*opcode).approximate() ? run_perturbed : run_wrapping;
  }
  run(op, state);
  if (const auto twin = twin_of(tile, state)) run(op, *twin);
}

void Inspector::run_lds(Tile& tile, const MicroOp& op, AluState& state) {
  const LaneMask lanes = state.active & state.guard;
  require_defined(tile, op.operand[0], lanes, "the address", op.alu_group);
  check_lds(tile, op, state);
  if (twins_[tile.number].awake) return run_unwatched(tile, op, state);

  // A sleeping twin has the same registers, but its own LDS.
  AluState twin = state;
  twin.lds = twin_lds_.data();
  twin.sample = nullptr;
  MicroOp twin_op = op;
  twin_op.result = place_of_row(row::kSpare);
  access_lds(twin_op, twin);
  access_lds(op, state);
  const HostVectors vectors = launch_->options.vectors;
  if (returns(static_cast<hw::LdsOp>(op.detail)) &&
      (differing_lanes(vectors, state.result(op), twin.result(twin_op)) & lanes) != 0) {
    wake_twin(tile);
    copy_lanes(vectors, twins_[tile.number].frame.at(op.result), twin.result(twin_op), lanes);
  }
}

void Inspector::check_lds(const Tile& tile, const MicroOp& op, const AluState& state) {
  const auto lds_op = static_cast<hw::LdsOp>(op.detail);
  const LaneMask lanes = state.active & state.guard;
  Row spare;
  const u32* addresses = state.operand_row(op, 0, spare);
  const Extent extent = extent_of(launch_->options.vectors, addresses, lanes);
  const u32 bytes = bytes_of(lds_op);
  if (extent.bits % bytes != 0) {
    launch_->refuse(Rule::LdsAddress, fmt::format("an address is no multiple of {}", bytes),
                    op.alu_group);
  }
  // The unit refuses what is out of range.
  if (extent.greatest >= launch_->footprint.lds_bytes || !launch_->enforces(Rule::Race)) return;
  const LdsAccess access{tile.first_wavefront, addresses, lanes, bytes};
  std::optional<std::string> race;
  if (only_reads(lds_op)) race = lds_races_.read(access);
  if (only_writes(lds_op)) race = lds_races_.write(access);
  if (!only_reads(lds_op) && !only_writes(lds_op)) note_atomic(tile, returns(lds_op));
  if (race) launch_->refuse(Rule::Race, std::move(*race), op.alu_group);
}

void Inspector::check_kcache(std::span<const MicroOp> ops) const {
  for (const MicroOp& op : ops) {
    for (const Place place : op.operand) {
      if (!is_constant(place)) continue;
      const Constant& constant = launch_->plan.constants[constant_at(place)];
      if (constant.buffer == Constant::kLiteral) continue;
      const Memory buffer = launch_->constant_buffers[constant.buffer];
      if (constant.value < buffer.size() / 4)
        memory_.check_constant(buffer.subspan(constant.value * 4, 4), op.alu_group);
    }
  }
}

}  // namespace r600cl::sim
