// Kinds of access to the local data share.
#pragma once

#include "hardware/isa/opcodes.h"
#include "simulator/shader/units/alu.h"

namespace r600cl::sim {

constexpr u32 bytes_of(hw::LdsOp op) {
  using enum hw::LdsOp;
  if (op == ByteWrite || op == ByteReadRet || op == UbyteReadRet) return 1;
  return op == ShortWrite || op == ShortReadRet || op == UshortReadRet ? 2 : 4;
}
constexpr bool only_reads(hw::LdsOp op) { return op >= hw::LdsOp::ReadRet; }
constexpr bool only_writes(hw::LdsOp op) {
  return op == hw::LdsOp::Write || op == hw::LdsOp::ByteWrite || op == hw::LdsOp::ShortWrite;
}

}  // namespace r600cl::sim
