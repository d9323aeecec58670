// ALU instructions and the groups in which they issue.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "hardware/isa/alu_ops.h"
#include "hardware/isa/opcodes.h"

namespace r600cl::hw {

// Channels and vector slots are numbered x, y, z, w = 0, 1, 2, 3.
inline constexpr unsigned kChannels = 4;
inline constexpr unsigned kTransSlot = 4;
inline constexpr unsigned kSlots = 5;
inline constexpr std::string_view kSlotNames = "xyzwt";
inline constexpr unsigned kMaxSources = 3;  // of one slot
inline constexpr unsigned kReadCycles = 3;  // in each, one register is read for each channel
inline constexpr unsigned kMaxLiterals = 4;
inline constexpr unsigned kGprs = 128;
inline constexpr unsigned kFirstClauseTemporary = 124;  // these last until the clause ends
inline constexpr unsigned kMaxGprs = 123;  // the largest NUM_GPRS that is known to work
// Beyond NUM_GPRS, so the chip drops a write to it: where an Op3 result that only PV needs goes.
inline constexpr unsigned kDiscardGpr = 123;
inline constexpr unsigned kKcacheSets = 4;
inline constexpr unsigned kKcacheLineConstants = 16;  // a constant is four dwords
inline constexpr unsigned kKcacheSetConstants = 32;
inline constexpr unsigned kLdsQueueDepth = 4;  // the most that is known to work

// The values of AluSource::sel. Those below kGprs name registers.
namespace sel {
inline constexpr std::array<u16, kKcacheSets> kKcache{128, 160, 256, 288};
inline constexpr u16 kLdsQueueA = 219;
inline constexpr u16 kLdsQueueB = 220;
inline constexpr u16 kLdsQueueAPop = 221;
inline constexpr u16 kLdsQueueBPop = 222;
inline constexpr u16 kTimeHi = 227;  // the halves of a 64-bit clock counter
inline constexpr u16 kTimeLo = 228;
inline constexpr u16 kHwWaveId = 231;
inline constexpr u16 kSimdId = 232;
inline constexpr u16 kSeId = 233;
inline constexpr u16 kDoubleOneLow = 244;
inline constexpr u16 kDoubleOneHigh = 245;
inline constexpr u16 kDoubleHalfLow = 246;
inline constexpr u16 kDoubleHalfHigh = 247;
inline constexpr u16 kZero = 248;
inline constexpr u16 kOneFloat = 249;
inline constexpr u16 kOneInt = 250;
inline constexpr u16 kMinusOneInt = 251;
inline constexpr u16 kHalfFloat = 252;
inline constexpr u16 kLiteral = 253;
inline constexpr u16 kPreviousVector = 254;  // PV
inline constexpr u16 kPreviousScalar = 255;  // PS
}  // namespace sel

// The values of the selects from sel::kDoubleOneLow to sel::kHalfFloat.
inline constexpr std::array<u32, 9> kInlineValues{0,          0x3FF00000, 0,          0x3FE00000, 0,
                                                  0x3F800000, 1,          0xFFFFFFFF, 0x3F000000};

enum class SourceKind : u8 {
  Gpr,
  Kcache,
  Inline,
  Literal,
  PreviousVector,
  PreviousScalar,
  LdsQueue,
  Time,
  HardwareId,
  Unknown,
};

struct AluSource {
  u16 sel = 0;
  u8 chan = 0;       // of a literal: which of the ALU group's four
  bool rel = false;  // add AR.x to the register number
  bool neg = false;
  bool abs = false;  // before neg

  static constexpr AluSource gpr(unsigned number, unsigned chan) {
    return {static_cast<u16>(number), static_cast<u8>(chan)};
  }
  // `index` counts constants from the start of the set's first locked line.
  static constexpr AluSource kcache(unsigned set, unsigned index, unsigned chan) {
    return gpr(sel::kKcache[set] + index, chan);
  }
  static constexpr AluSource literal(unsigned index) { return gpr(sel::kLiteral, index); }
  static constexpr AluSource previous(unsigned slot) {
    return slot == kTransSlot ? AluSource{sel::kPreviousScalar} : gpr(sel::kPreviousVector, slot);
  }
  // The operand that gives these bits with no literal, if there is one.
  static constexpr std::optional<AluSource> inline_constant(u32 bits) {
    for (u16 select = sel::kZero; select <= sel::kHalfFloat; ++select) {
      if (AluSource{select}.inline_value() == bits) return AluSource{select};
    }
    return std::nullopt;
  }

  constexpr SourceKind kind() const {
    if (sel < kGprs) return SourceKind::Gpr;
    if (kcache_set() < kKcacheSets) return SourceKind::Kcache;
    if (sel >= sel::kDoubleOneLow && sel <= sel::kHalfFloat) return SourceKind::Inline;
    if (sel == sel::kLiteral) return SourceKind::Literal;
    if (sel == sel::kPreviousVector) return SourceKind::PreviousVector;
    if (sel == sel::kPreviousScalar) return SourceKind::PreviousScalar;
    if (sel >= sel::kLdsQueueA && sel <= sel::kLdsQueueBPop) return SourceKind::LdsQueue;
    if (sel == sel::kTimeHi || sel == sel::kTimeLo) return SourceKind::Time;
    if (sel >= sel::kHwWaveId && sel <= sel::kSeId) return SourceKind::HardwareId;
    return SourceKind::Unknown;
  }
  // kKcacheSets if this is no kcache operand.
  constexpr unsigned kcache_set() const {
    unsigned set = 0;
    while (set < kKcacheSets && sel - kcache_index() != sel::kKcache[set]) ++set;
    return set;
  }
  constexpr unsigned kcache_index() const { return sel % kKcacheSetConstants; }
  constexpr u32 inline_value() const { return kInlineValues[sel - sel::kDoubleOneLow]; }
  // Either select pops both queues, once, when the ALU group ends.
  constexpr bool pops() const { return sel == sel::kLdsQueueAPop || sel == sel::kLdsQueueBPop; }
  constexpr bool is_queue_b() const { return sel == sel::kLdsQueueB || sel == sel::kLdsQueueBPop; }

  bool operator==(const AluSource&) const = default;
};

struct AluDestination {
  u8 gpr = 0;
  u8 chan = 0;  // in a vector slot, that slot
  bool rel = false;

  bool operator==(const AluDestination&) const = default;
};

enum class OutputModifier : u8 { None, Times2, Times4, Half };
enum class PredicateSelect : u8 { Always = 0, WhereZero = 2, WhereOne = 3 };

// Modifiers that the opcode's form lacks must keep their defaults.
struct AluInstruction {
  AluOp op = AluOp::Nop;
  AluDestination dst{};
  std::array<AluSource, kMaxSources> src{};
  bool write = false;  // Op2 only: see writes(). PV or PS gets the result regardless.
  bool clamp = false;  // to [0, 1], after omod
  OutputModifier omod = OutputModifier::None;
  bool update_exec_mask = false;
  bool update_pred = false;
  PredicateSelect pred_sel = PredicateSelect::Always;
  u8 index_mode = 0;  // 0: rel means AR.x
  u8 bank_swizzle = 0;
  LdsOp lds_op = LdsOp::Add;  // this and the next only for AluOp::LdsIdxOp
  u8 lds_offset = 0;

  bool is_lds() const { return op == AluOp::LdsIdxOp; }
  unsigned operands() const { return is_lds() ? operand_count(lds_op) : info(op).operands; }
  std::span<const AluSource> sources() const { return {src.data(), operands()}; }
  bool writes() const {
    return info(op).form == AluForm::Op3 || (info(op).form == AluForm::Op2 && write);
  }

  bool operator==(const AluInstruction&) const = default;
};

struct AluGroup {
  // By slot: x, y, z, w, t. A SlotClass::Any opcode reaches t only if the slot of its destination's
  // channel is filled, so encoding puts a NOP there when it is empty.
  std::array<std::optional<AluInstruction>, kSlots> slots{};
  std::array<u32, kMaxLiterals> literals{};

  // The empty vector slot that needs that NOP, if any.
  std::optional<unsigned> filler_slot() const;
  // 0, 2 or 4: the literal dwords that follow the instructions.
  unsigned literal_count() const;
  // The 64-bit slots that it takes in a clause, filler and literals included.
  unsigned size() const;

  bool operator==(const AluGroup&) const = default;
};

// `last` marks the end of an ALU group. Throws std::out_of_range if a member cannot be encoded.
std::array<u32, 2> encode(const AluInstruction& instruction, bool last);
// Empty for an unknown opcode.
std::optional<AluInstruction> decode_alu(std::span<const u32, 2> words);
bool ends_group(std::span<const u32, 2> words);

}  // namespace r600cl::hw
