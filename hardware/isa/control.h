// Control-flow (CF) instructions, each with the clause that it starts. encode() and decode<T>()
// come from fields.h and cover the CF words alone. Addresses count 64-bit slots from the
// program's start.
#pragma once

#include <array>
#include <variant>
#include <vector>

#include "hardware/isa/alu.h"
#include "hardware/isa/fetch.h"
#include "hardware/isa/fields.h"
#include "hardware/isa/opcodes.h"

namespace r600cl::hw {

inline constexpr unsigned kMaxAluClauseSlots = 128;
inline constexpr unsigned kMaxFetchClauseLength = 16;

inline constexpr size_t kCfWords = 2;
inline constexpr u32 kFetchSlots = kFetchWords / kCfWords;
inline constexpr Bits kCfOpcode{1, 29, 22};
inline constexpr Bits kCfAluOpcode{1, 29, 26};
inline constexpr Bits kCfValidPixelMode = bit(1, 20);
inline constexpr Bits kCfEndOfProgram = bit(1, 21);
inline constexpr Bits kCfWholeQuadMode = bit(1, 30);
inline constexpr Bits kCfBarrier = bit(1, 31);

// Jumps, loops, the stack, WAIT_ACK and the end.
struct Control {
  static constexpr size_t kWords = kCfWords;

  CfOp op = CfOp::Nop;
  u32 address = 0;  // of WaitAck: the acknowledgements that may remain
  u8 pop_count = 0;
  bool end_of_program = false;  // Evergreen only
  u8 loop_constant = 0;         // CF_CONST
  u8 count = 1;                 // the fetches of a FetchClause
  u8 condition = 0;
  bool valid_pixel_mode = false;
  bool whole_quad_mode = false;
  bool barrier = true;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.address, Bits{0, 23, 0});
    field(self.pop_count, Bits{1, 2, 0});
    field(self.loop_constant, Bits{1, 7, 3});
    field(self.condition, Bits{1, 9, 8});
    field(self.count, Bits{1, 15, 10, 1});
    field(self.valid_pixel_mode, kCfValidPixelMode);
    field(self.end_of_program, kCfEndOfProgram);
    field(self.op, kCfOpcode);
    field(self.whole_quad_mode, kCfWholeQuadMode);
    field(self.barrier, kCfBarrier);
  }
};

struct FetchClause {
  static constexpr size_t kWords = kCfWords;

  Control control{.op = CfOp::Tex};  // lay_out() sets its address and count
  std::vector<Fetch> fetches{};

  static constexpr void fields(auto& self, auto&& field) { Control::fields(self.control, field); }
};

// One or two consecutive lines of a constant buffer, locked for an ALU clause.
struct KcacheSet {
  u8 buffer = 0;  // KCACHE_BANK
  u8 line = 0;    // KCACHE_ADDR
  u8 lines = 0;   // KCACHE_MODE: 0, 1 or 2

  static constexpr void pair_fields(auto& sets, auto&& field) {
    field(sets[0].buffer, Bits{0, 25, 22});
    field(sets[1].buffer, Bits{0, 29, 26});
    field(sets[0].lines, Bits{0, 31, 30});
    field(sets[1].lines, Bits{1, 1, 0});
    field(sets[0].line, Bits{1, 9, 2});
    field(sets[1].line, Bits{1, 17, 10});
  }
  bool operator==(const KcacheSet&) const = default;
};

struct AluClause {
  static constexpr size_t kWords = kCfWords;

  CfAluOp op = CfAluOp::Alu;
  std::array<KcacheSet, 2> kcache{};
  std::vector<AluGroup> groups{};
  u32 address = 0;  // lay_out() sets this and the next
  u32 size = 1;     // in slots
  bool alt_const = false;
  bool whole_quad_mode = false;
  bool barrier = true;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.address, Bits{0, 21, 0});
    KcacheSet::pair_fields(self.kcache, field);
    field(self.size, Bits{1, 24, 18, 1});
    field(self.alt_const, bit(1, 25));
    field(self.op, kCfAluOpcode);
    field(self.whole_quad_mode, kCfWholeQuadMode);
    field(self.barrier, kCfBarrier);
  }
};

// Gives the AluClause that follows it kcache sets 2 and 3.
struct AluExtension {
  static constexpr size_t kWords = kCfWords;

  std::array<KcacheSet, 2> kcache{};
  u8 buffer_index_modes = 0;
  CfAluOp op = CfAluOp::Extended;
  bool barrier = true;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.buffer_index_modes, Bits{0, 11, 4});
    KcacheSet::pair_fields(self.kcache, field);
    field(self.op, kCfAluOpcode);
    field(self.barrier, kCfBarrier);
  }
};

// What RAT and scratch writes share.
struct MemoryAccess {
  u8 data_gpr = 0;
  u8 index_gpr = 0;
  u8 mask = 1;               // the channels of data_gpr
  bool acknowledge = false;  // TYPE bit 1; WAIT_ACK waits for it only if `mark` is set too
  bool mark = false;
  bool indexed = true;  // TYPE bit 0
  bool data_rel = false;
  u8 element_dwords = 1;
  u8 burst_count = 1;
  u16 array_size = 0;
  bool end_of_program = false;  // Evergreen only
  bool valid_pixel_mode = false;
  bool barrier = true;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.indexed, bit(0, 13));
    field(self.acknowledge, bit(0, 14));
    field(self.data_gpr, Bits{0, 21, 15});
    field(self.data_rel, bit(0, 22));
    field(self.index_gpr, Bits{0, 29, 23});
    field(self.element_dwords, Bits{0, 31, 30, 1});
    field(self.array_size, Bits{1, 11, 0});
    field(self.mask, Bits{1, 15, 12});
    field(self.burst_count, Bits{1, 19, 16, 1});
    field(self.valid_pixel_mode, kCfValidPixelMode);
    field(self.end_of_program, kCfEndOfProgram);
    field(self.mark, bit(1, 30));
    field(self.barrier, kCfBarrier);
  }
};

// A store to global memory, or an atomic.
struct RatWrite {
  static constexpr size_t kWords = kCfWords;

  CfOp path = CfOp::MemRat;  // or MemRatCacheless
  RatOp op = RatOp::Nop;
  u8 rat = 0;
  MemoryAccess access{};
  u8 rat_index_mode = 0;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.rat, Bits{0, 3, 0});
    field(self.op, Bits{0, 9, 4});
    field(self.rat_index_mode, Bits{0, 12, 11});
    MemoryAccess::fields(self.access, field);
    field(self.path, kCfOpcode);
  }
};

struct ScratchWrite {
  static constexpr size_t kWords = kCfWords;

  u16 array_base = 0;
  MemoryAccess access{};
  CfOp op = CfOp::MemScratch;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.array_base, Bits{0, 12, 0});
    MemoryAccess::fields(self.access, field);
    field(self.op, kCfOpcode);
  }
};

using CfInstruction =
    std::variant<Control, AluClause, AluExtension, FetchClause, RatWrite, ScratchWrite>;

}  // namespace r600cl::hw
