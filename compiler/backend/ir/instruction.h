// Instructions. Most are the hardware's own; the few abstract ones are gone before code generation.
#pragma once

#include <cstdint>
#include <variant>

#include "compiler/abi/source_lines.h"
#include "compiler/backend/ir/operand.h"
#include "hardware/isa/alu_ops.h"
#include "hardware/isa/opcodes.h"
#include "hardware/isa/slots.h"

namespace r600cl::backend::ir {

// ---- In hardware terms

// One ALU opcode that the chip has. Operands: its sources. One result.
struct Alu {
  hw::AluOp op{};
  bool clamp = false;
  friend bool operator==(const Alu&, const Alu&) = default;
};

// One opcode for doubles, or FLT_TO_UINT4. Its operands and results are the dwords that
// hardware/isa/slots.h lists. It is no Alu, so that the algebra of single dwords never sees it.
struct WideAlu {
  hw::AluOp op{};
  friend bool operator==(const WideAlu&, const WideAlu&) = default;
};

// What a work-item starts with in R0 and R1. Stands in the function's first block, once for each
// register channel. No operands, one result.
struct Input {
  enum class Source : uint8_t { LocalId, GroupId };
  Source source = Source::LocalId;
  uint8_t dimension = 0;
  friend bool operator==(const Input&, const Input&) = default;
};

// A vertex fetch of as many elements as there are results: 1, 2 or 4, or 3 dwords. Each is
// extended to 32 bits. Operand: the byte address.
struct Fetch {
  uint8_t resource = 0;
  uint8_t element_bytes = 4;
  bool sign_extend = false;
  bool invariant = false;  // nothing in the dispatch writes these bytes
  uint16_t offset = 0;
  friend bool operator==(const Fetch&, const Fetch&) = default;
};

// Operands: x, y, z and level. Four results. Textures are never written, so it is invariant.
struct Texture {
  hw::TexOp op = hw::TexOp::Ld;
  uint8_t resource = 0;
  uint8_t sampler = 0;
  bool normalized = false;
  friend bool operator==(const Texture&, const Texture&) = default;
};

// A store or atomic through a RAT. Operands: the index, then the data in x, y, z, w order, as far
// as it goes. A cacheless store writes as many dwords as it has data; a compare-and-exchange has
// its new value in x and the compare value in z and w. With a result the opcode is a returning one,
// and the instruction stands for the whole sequence: slot in y, acknowledgement, WAIT_ACK and
// fetch.
struct Rat {
  hw::RatOp op{};
  uint8_t rat = 0;
  bool cacheless = false;
  bool acknowledged = false;
  friend bool operator==(const Rat&, const Rat&) = default;
};

// Operands: the byte address and up to two more, as the opcode has them. At most one result.
struct Lds {
  hw::LdsOp op{};
  uint8_t index_offset = 0;  // of WRITE_REL
  friend bool operator==(const Lds&, const Lds&) = default;
};

// With this many beside its other registers, a SIMD still holds about six wavefronts.
inline constexpr uint32_t kMaxIndexedRegisters = 32;

// One channel of a register that is chosen at run time, among `count` that hold a private array.
// The first operand is its number among those, and must be below `count`. A read has one result; a
// write has the data as its second operand.
struct Indexed {
  uint8_t first = 0;  // among all of the function's indexed registers
  uint8_t count = 1;
  uint8_t channel = 0;
  friend bool operator==(const Indexed&, const Indexed&) = default;
};

// The low dword of the shader's clock, less the operand. It keeps its order with barriers.
struct Clock {
  friend bool operator==(const Clock&, const Clock&) = default;
};

// GROUP_BARRIER. The fields are marks of preempt/place_votes.cpp.
struct Barrier {
  bool votes = false;
  bool reads_clock = false;
  friend bool operator==(const Barrier&, const Barrier&) = default;
};

// Waits until every acknowledged Rat of this wavefront is done.
struct WaitAck {
  friend bool operator==(const WaitAck&, const WaitAck&) = default;
};

// ---- Abstract

enum class Space : uint8_t {
  Global,
  Local,
  Private,
  Arguments,  // constant buffer 0
};

// Accesses to different objects of one space do not overlap, unless one is kAnyObject. In Private
// an object is an index into Function::private_arrays; in Global it is a set of buffer arguments.
inline constexpr uint32_t kAnyObject = 0xFFFFFFFF;
// Global objects from this number up are `restrict`. The others are distinct only if the launch's
// buffers are disjoint; resolve_aliasing settles that.
inline constexpr uint32_t kFirstRestricted = 0x8000;

// Where a Load, Store or Atomic goes: to its first operand, a byte address, plus `offset`.
struct Access {
  Space space = Space::Global;
  uint8_t element_bytes = 4;  // 1, 2 or 4
  uint8_t alignment = 4;      // of address + offset; from element_bytes to 16
  bool is_volatile = false;
  bool read_only = false;  // the language forbids writing it while the kernel runs
  bool ordered = false;    // a load bypasses the caches; a store or atomic is acknowledged
  uint32_t offset = 0;
  uint32_t object = kAnyObject;
  friend bool operator==(const Access&, const Access&) = default;
};

// Results: one to four consecutive elements, extended to 32 bits.
struct Load {
  Access access;
  bool sign_extend = false;
  friend bool operator==(const Load&, const Load&) = default;
};

// Operands: the address, then one to four consecutive elements, each in an operand's low bits.
struct Store {
  Access access;
  friend bool operator==(const Store&, const Store&) = default;
};

enum class AtomicOp : uint8_t {
  Add,
  Sub,
  And,
  Or,
  Xor,
  Min,
  Max,
  MinUnsigned,
  MaxUnsigned,
  Exchange,
  CompareExchange,
};

// Operands: the address, the value, and for CompareExchange what it expects to find.
// Its result, if it has one, is the old value.
struct Atomic {
  Access access;
  AtomicOp op = AtomicOp::Add;
  friend bool operator==(const Atomic&, const Atomic&) = default;
};

// Stores before it are visible to the work-group before any access after it.
struct Fence {
  bool local_only = false;
  bool polls = false;  // it follows the read on which a busy wait ends
  friend bool operator==(const Fence&, const Fence&) = default;
};

// The quotient of two operands, rounded toward zero. Any bits where there is none.
struct Divide {
  bool is_signed = false;
  friend bool operator==(const Divide&, const Divide&) = default;
};

using Operation = std::variant<Alu, WideAlu, Input, Fetch, Texture, Rat, Lds, Indexed, Clock,
                               Barrier, WaitAck,  //
                               Load, Store, Atomic, Fence, Divide>;
using Operands = ShortList<Operand, hw::kMaxOperandDwords>;
using Results = ShortList<Value, 4>;

// The source that a piece of code stands for. All origins are equal, so that they steer no pass.
struct Origin {
  compiler::SourceLine line;
  friend bool operator==(const Origin& /*a*/, const Origin& /*b*/) { return true; }
};

struct Instruction {
  Operation operation;
  Operands operands;
  Results results;
  Origin origin{};

  // The operation if it is a T, or null.
  template <typename T>
  T* as() {
    return std::get_if<T>(&operation);
  }
  template <typename T>
  const T* as() const {
    return std::get_if<T>(&operation);
  }
  template <typename T>
  bool is() const {
    return std::holds_alternative<T>(operation);
  }
  friend bool operator==(const Instruction&, const Instruction&) = default;
};

// How an instruction touches one kind of memory. Two instructions keep their order where both
// touch the same kind and one of them writes.
enum class Effect : uint8_t { None, Reads, Writes };

struct Effects {
  Effect memory = Effect::None;  // global and private; WaitAck, Fence and Barrier count as writes
  Effect local = Effect::None;   // Barrier counts as a write

  bool writes() const { return memory == Effect::Writes || local == Effect::Writes; }
  bool any() const { return memory != Effect::None || local != Effect::None; }
};

// An instruction with no effects may move anywhere within its block that its operands allow.
// Only Alu, WideAlu and Divide may run where the source program would not have run it.
Effects effects_of(const Instruction& instruction);

// The access of a Load, Store or Atomic, or null.
Access* access_of(Instruction& instruction);
const Access* access_of(const Instruction& instruction);

// Whether it is an Alu or a WideAlu.
bool is_arithmetic(const Instruction& instruction);

// Whether it is a Fence that polls.
bool is_poll(const Instruction& instruction);

// Whether it is a Load, Store, Atomic, Fence or Divide.
bool is_abstract(const Instruction& instruction);

}  // namespace r600cl::backend::ir
