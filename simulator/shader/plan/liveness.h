// Liveness analysis: which registers a lane may yet read, on any path that the lane can take. It
// spares the ALU the results that nothing reads, and tells strict mode which registers start
// undefined.
#pragma once

#include <bitset>
#include <vector>

#include "simulator/shader/plan/control_flow.h"

namespace r600cl::sim {

// A bit for each channel of each register.
using Channels = std::bitset<hw::kGprs * hw::kChannels>;

constexpr u32 channel_number(u32 gpr, u32 channel) { return gpr * hw::kChannels + channel; }

// Some opcodes have no result for a register, whatever their write mask says.
inline bool sets_register(const hw::AluInstruction& instruction) {
  const hw::AluOp op = instruction.op;
  return instruction.writes() && info(op).operands != 0 && op != hw::AluOp::MovaInt;
}

struct Liveness {
  std::vector<Channels> after;  // by address: what the lanes that run the instruction go on to need
  Channels at_start;
};

Liveness liveness_of(const hw::Program& program, const ControlFlow& flow, u32 gprs);

}  // namespace r600cl::sim
