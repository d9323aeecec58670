#include "hardware/isa/opcodes.h"

namespace r600cl::hw {
namespace {

template <class Op>
std::optional<Op> find_op(std::string_view wanted) {
  for (unsigned code = 0; code < 2 * kReturnsBit && !wanted.empty(); ++code) {
    if (name(static_cast<Op>(code)) == wanted) return static_cast<Op>(code);
  }
  return std::nullopt;
}

}  // namespace

std::string_view name(CfOp op) {
  switch (op) {
    case CfOp::Nop: return "NOP";
    case CfOp::Tex: return "TEX";
    case CfOp::Vtx: return "VTX";
    case CfOp::LoopEnd: return "LOOP_END";
    case CfOp::LoopStartDx10: return "LOOP_START_DX10";
    case CfOp::LoopContinue: return "LOOP_CONTINUE";
    case CfOp::LoopBreak: return "LOOP_BREAK";
    case CfOp::Jump: return "JUMP";
    case CfOp::Push: return "PUSH";
    case CfOp::Else: return "ELSE";
    case CfOp::Pop: return "POP";
    case CfOp::WaitAck: return "WAIT_ACK";
    case CfOp::End: return "CF_END";
    case CfOp::MemScratch: return "MEM_SCRATCH";
    case CfOp::MemRat: return "MEM_RAT";
    case CfOp::MemRatCacheless: return "MEM_RAT_CACHELESS";
  }
  return {};
}

std::string_view name(CfAluOp op) {
  switch (op) {
    case CfAluOp::Alu: return "ALU";
    case CfAluOp::PushBefore: return "ALU_PUSH_BEFORE";
    case CfAluOp::PopAfter: return "ALU_POP_AFTER";
    case CfAluOp::Pop2After: return "ALU_POP2_AFTER";
    case CfAluOp::Extended: return "ALU_EXTENDED";
    case CfAluOp::Continue: return "ALU_CONTINUE";
    case CfAluOp::Break: return "ALU_BREAK";
    case CfAluOp::ElseAfter: return "ALU_ELSE_AFTER";
  }
  return {};
}

std::string_view name(LdsOp op) {
  switch (op) {
    case LdsOp::Add: return "ADD";
    case LdsOp::Sub: return "SUB";
    case LdsOp::Rsub: return "RSUB";
    case LdsOp::Inc: return "INC";
    case LdsOp::Dec: return "DEC";
    case LdsOp::MinInt: return "MIN_INT";
    case LdsOp::MaxInt: return "MAX_INT";
    case LdsOp::MinUint: return "MIN_UINT";
    case LdsOp::MaxUint: return "MAX_UINT";
    case LdsOp::And: return "AND";
    case LdsOp::Or: return "OR";
    case LdsOp::Xor: return "XOR";
    case LdsOp::Mskor: return "MSKOR";
    case LdsOp::Write: return "WRITE";
    case LdsOp::WriteRel: return "WRITE_REL";
    case LdsOp::Write2: return "WRITE2";
    case LdsOp::CmpStore: return "CMP_STORE";
    case LdsOp::ByteWrite: return "BYTE_WRITE";
    case LdsOp::ShortWrite: return "SHORT_WRITE";
    case LdsOp::AddRet: return "ADD_RET";
    case LdsOp::SubRet: return "SUB_RET";
    case LdsOp::RsubRet: return "RSUB_RET";
    case LdsOp::IncRet: return "INC_RET";
    case LdsOp::DecRet: return "DEC_RET";
    case LdsOp::MinIntRet: return "MIN_INT_RET";
    case LdsOp::MaxIntRet: return "MAX_INT_RET";
    case LdsOp::MinUintRet: return "MIN_UINT_RET";
    case LdsOp::MaxUintRet: return "MAX_UINT_RET";
    case LdsOp::AndRet: return "AND_RET";
    case LdsOp::OrRet: return "OR_RET";
    case LdsOp::XorRet: return "XOR_RET";
    case LdsOp::MskorRet: return "MSKOR_RET";
    case LdsOp::XchgRet: return "XCHG_RET";
    case LdsOp::CmpXchgRet: return "CMP_XCHG_RET";
    case LdsOp::ReadRet: return "READ_RET";
    case LdsOp::Read2Ret: return "READ2_RET";
    case LdsOp::ByteReadRet: return "BYTE_READ_RET";
    case LdsOp::UbyteReadRet: return "UBYTE_READ_RET";
    case LdsOp::ShortReadRet: return "SHORT_READ_RET";
    case LdsOp::UshortReadRet: return "USHORT_READ_RET";
  }
  return {};
}

std::string_view name(RatOp op) {
  switch (op) {
    case RatOp::Nop: return "NOP";
    case RatOp::StoreTyped: return "STORE_TYPED";
    case RatOp::StoreRaw: return "STORE_RAW";
    case RatOp::CmpxchgInt: return "CMPXCHG_INT";
    case RatOp::Add: return "ADD";
    case RatOp::Sub: return "SUB";
    case RatOp::Rsub: return "RSUB";
    case RatOp::MinInt: return "MIN_INT";
    case RatOp::MinUint: return "MIN_UINT";
    case RatOp::MaxInt: return "MAX_INT";
    case RatOp::MaxUint: return "MAX_UINT";
    case RatOp::And: return "AND";
    case RatOp::Or: return "OR";
    case RatOp::Xor: return "XOR";
    case RatOp::Mskor: return "MSKOR";
    case RatOp::IncUint: return "INC_UINT";
    case RatOp::DecUint: return "DEC_UINT";
    case RatOp::StoreDword: return "STORE_DWORD";
    case RatOp::StoreShort: return "STORE_SHORT";
    case RatOp::StoreByte: return "STORE_BYTE";
    case RatOp::NopRtn: return "NOP_RTN";
    case RatOp::XchgRtn: return "XCHG_RTN";
    case RatOp::CmpxchgIntRtn: return "CMPXCHG_INT_RTN";
    case RatOp::AddRtn: return "ADD_RTN";
    case RatOp::SubRtn: return "SUB_RTN";
    case RatOp::RsubRtn: return "RSUB_RTN";
    case RatOp::MinIntRtn: return "MIN_INT_RTN";
    case RatOp::MinUintRtn: return "MIN_UINT_RTN";
    case RatOp::MaxIntRtn: return "MAX_INT_RTN";
    case RatOp::MaxUintRtn: return "MAX_UINT_RTN";
    case RatOp::AndRtn: return "AND_RTN";
    case RatOp::OrRtn: return "OR_RTN";
    case RatOp::XorRtn: return "XOR_RTN";
    case RatOp::MskorRtn: return "MSKOR_RTN";
    case RatOp::IncUintRtn: return "INC_UINT_RTN";
    case RatOp::DecUintRtn: return "DEC_UINT_RTN";
  }
  return {};
}

std::string_view name(VertexOp op) {
  switch (op) {
    case VertexOp::Fetch: return "VFETCH";
    case VertexOp::GetBufferResinfo: return "GET_BUFFER_RESINFO";
  }
  return {};
}

std::string_view name(TexOp op) {
  switch (op) {
    case TexOp::Ld: return "LD";
    case TexOp::GetTextureResinfo: return "GET_TEXTURE_RESINFO";
    case TexOp::Sample: return "SAMPLE";
    case TexOp::SampleL: return "SAMPLE_L";
    case TexOp::SampleLz: return "SAMPLE_LZ";
  }
  return {};
}

std::optional<LdsOp> find_lds_op(std::string_view name) { return find_op<LdsOp>(name); }
std::optional<RatOp> find_rat_op(std::string_view name) { return find_op<RatOp>(name); }
std::optional<TexOp> find_tex_op(std::string_view name) { return find_op<TexOp>(name); }

unsigned operand_count(LdsOp op) {
  using enum LdsOp;
  switch (op) {
    case ReadRet:
    case ByteReadRet:
    case UbyteReadRet:
    case ShortReadRet:
    case UshortReadRet: return 1;
    case Mskor:
    case MskorRet:
    case WriteRel:
    case Write2:
    case CmpStore:
    case CmpXchgRet: return 3;
    default: return 2;
  }
}

}  // namespace r600cl::hw
