// The opcodes other than the ALU's. Each enumerator's value is the hardware's code; name() is
// empty for a code that is not listed here.
#pragma once

#include <optional>
#include <string_view>

#include "support/types.h"

namespace r600cl::hw {

enum class CfOp : u8 {
  Nop = 0x00,
  Tex = 0x01,
  Vtx = 0x02,  // Evergreen only; a Tex clause can hold every kind of fetch
  LoopEnd = 0x05,
  LoopStartDx10 = 0x06,
  LoopContinue = 0x08,
  LoopBreak = 0x09,
  Jump = 0x0A,
  Push = 0x0B,
  Else = 0x0D,
  Pop = 0x0E,
  WaitAck = 0x1A,
  End = 0x20,  // Cayman only; Evergreen has the end_of_program bit
  MemScratch = 0x50,
  MemRat = 0x56,
  MemRatCacheless = 0x57,
};

enum class CfAluOp : u8 {
  Alu = 0x8,
  PushBefore = 0x9,
  PopAfter = 0xA,
  Pop2After = 0xB,
  Extended = 0xC,
  Continue = 0xD,  // this and the next: Evergreen only
  Break = 0xE,     // the lanes that fail the clause's test leave the loop
  ElseAfter = 0xF,
};

// clang-format off
// Operand 0 is a byte address, operand 1 the data. The Ret forms queue the old value.
enum class LdsOp : u8 {
  Add = 0x00, Sub = 0x01, Rsub = 0x02, Inc = 0x03, Dec = 0x04, MinInt = 0x05, MaxInt = 0x06,
  MinUint = 0x07, MaxUint = 0x08, And = 0x09, Or = 0x0A, Xor = 0x0B, Mskor = 0x0C, Write = 0x0D,
  WriteRel = 0x0E, Write2 = 0x0F, CmpStore = 0x10, ByteWrite = 0x12, ShortWrite = 0x13,
  AddRet = 0x20, SubRet = 0x21, RsubRet = 0x22, IncRet = 0x23, DecRet = 0x24, MinIntRet = 0x25,
  MaxIntRet = 0x26, MinUintRet = 0x27, MaxUintRet = 0x28, AndRet = 0x29, OrRet = 0x2A,
  XorRet = 0x2B, MskorRet = 0x2C, XchgRet = 0x2D, CmpXchgRet = 0x30, ReadRet = 0x32,
  Read2Ret = 0x34, ByteReadRet = 0x36, UbyteReadRet = 0x37, ShortReadRet = 0x38,
  UshortReadRet = 0x39,
};

// The Rtn forms put the old value in the RAT's return buffer.
enum class RatOp : u8 {
  Nop = 0x00, StoreTyped = 0x01,
  StoreRaw = 0x02,  // Evergreen only
  CmpxchgInt = 0x04, Add = 0x07, Sub = 0x08, Rsub = 0x09, MinInt = 0x0A, MinUint = 0x0B,
  MaxInt = 0x0C, MaxUint = 0x0D, And = 0x0E, Or = 0x0F, Xor = 0x10, Mskor = 0x11, IncUint = 0x12,
  DecUint = 0x13,
  StoreDword = 0x14,  // this and the next two: Cayman only
  StoreShort = 0x15, StoreByte = 0x16,
  NopRtn = 0x20, XchgRtn = 0x22, CmpxchgIntRtn = 0x24, AddRtn = 0x27, SubRtn = 0x28,
  RsubRtn = 0x29, MinIntRtn = 0x2A, MinUintRtn = 0x2B, MaxIntRtn = 0x2C, MaxUintRtn = 0x2D,
  AndRtn = 0x2E, OrRtn = 0x2F, XorRtn = 0x30, MskorRtn = 0x31, IncUintRtn = 0x32,
  DecUintRtn = 0x33,
};
// clang-format on

enum class VertexOp : u8 { Fetch = 0x00, GetBufferResinfo = 0x0E };

enum class TexOp : u8 {
  Ld = 0x03,  // integer coordinates, the level in w, no sampler
  GetTextureResinfo = 0x04,
  Sample = 0x10,
  SampleL = 0x11,  // the level in w
  SampleLz = 0x13,
};

std::string_view name(CfOp op);
std::string_view name(CfAluOp op);
std::string_view name(LdsOp op);
std::string_view name(RatOp op);
std::string_view name(VertexOp op);
std::string_view name(TexOp op);

std::optional<LdsOp> find_lds_op(std::string_view name);
std::optional<RatOp> find_rat_op(std::string_view name);
std::optional<TexOp> find_tex_op(std::string_view name);

// Whether the instruction's address is that of another CF instruction.
constexpr bool has_target(CfOp op) { return op >= CfOp::LoopEnd && op <= CfOp::Pop; }

unsigned operand_count(LdsOp op);
// How many addresses it touches in each lane.
constexpr unsigned access_count(LdsOp op) {
  return op == LdsOp::Read2Ret || op == LdsOp::WriteRel || op == LdsOp::Write2 ? 2 : 1;
}

constexpr bool is_cayman_store(RatOp op) {
  return op >= RatOp::StoreDword && op <= RatOp::StoreByte;
}

inline constexpr u8 kReturnsBit = 0x20;
constexpr bool returns(LdsOp op) { return (static_cast<u8>(op) & kReturnsBit) != 0; }
constexpr bool returns(RatOp op) { return (static_cast<u8>(op) & kReturnsBit) != 0; }

// The same update of memory with no result. An exchange becomes Write or StoreRaw. Not for reads.
constexpr LdsOp without_result(LdsOp op) {
  return static_cast<LdsOp>(static_cast<u8>(op) % kReturnsBit);
}
constexpr RatOp without_result(RatOp op) {
  return static_cast<RatOp>(static_cast<u8>(op) % kReturnsBit);
}

}  // namespace r600cl::hw
