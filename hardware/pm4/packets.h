// The PM4 packets of a compute driver. An address in a packet is an offset into a buffer object
// until Linux relocates it; each takes one Relocation packet, right after the packet.
#pragma once

#include <array>
#include <span>

#include "hardware/pm4/registers.h"

namespace r600cl::hw::pm4 {

enum class Opcode : u8 {
  Nop = 0x10,
  ClearState = 0x12,
  DeallocState = 0x14,
  DispatchDirect = 0x15,
  ContextControl = 0x28,
  MemWrite = 0x3D,
  CpDma = 0x41,
  PfpSyncMe = 0x42,
  SurfaceSync = 0x43,
  EventWrite = 0x46,
  EventWriteEop = 0x47,
  SetConfigReg = 0x68,
  SetContextReg = 0x69,
  SetBoolConst = 0x6B,
  SetLoopConst = 0x6C,
  SetResource = 0x6D,
  SetSampler = 0x6E,
  SetCtlConst = 0x6F,
};

namespace header {
inline constexpr Field kPredicate{"PREDICATE", 0};
inline constexpr Field kCompute{"SHADER_TYPE", 1};
inline constexpr Field kOpcode{"IT_OPCODE", 15, 8};
inline constexpr Field kCount{"COUNT", 29, 16};  // words of the body, less one
inline constexpr Field kType{"TYPE", 31, 30};
}  // namespace header

constexpr u32 type3_header(Opcode opcode, size_t body_words, bool compute) {
  return header::kType(3) | header::kCount(body_words - 1) | header::kOpcode(opcode) |
         header::kCompute(compute);
}

// A packet of one word that does nothing. Streams are padded with it to a multiple of eight words.
inline constexpr u32 kFiller = header::kType(2);
inline constexpr size_t kStreamAlignment = 8;

// A range of registers and the packet that sets them: first the register's index, then values.
struct RegisterSpace {
  Opcode opcode;
  u32 begin;
  u32 end;
  bool has_compute_copy;
};

inline constexpr auto kRegisterSpaces = std::to_array<RegisterSpace>({
    {Opcode::SetConfigReg, 0x8000, 0xAC00, false},
    {Opcode::SetContextReg, 0x28000, 0x29000, true},
    {Opcode::SetResource, 0x30000, 0x38000, true},
    {Opcode::SetLoopConst, 0x3A200, 0x3A500, true},
    {Opcode::SetBoolConst, 0x3A500, 0x3A518, true},
    {Opcode::SetSampler, 0x3C000, 0x3C600, true},
    {Opcode::SetCtlConst, 0x3CFF0, 0x3FF0C, false},
});

// The space that holds `address`, which must be that of a named register.
constexpr const RegisterSpace& space_of(u32 address) {
  for (const RegisterSpace& space : kRegisterSpaces) {
    if (address < space.end) return space;
  }
  return kRegisterSpaces.back();
}

// The space that `opcode` sets, or null if it is another kind of packet.
constexpr const RegisterSpace* space_of(Opcode opcode) {
  for (const RegisterSpace& space : kRegisterSpaces) {
    if (space.opcode == opcode) return &space;
  }
  return nullptr;
}

template <size_t N>
using Body = std::array<u32, N>;
using BodyView = std::span<const u32>;

// A 40-bit address lies in one word and the low byte of the next.
inline constexpr Field kAddressHigh{"ADDRESS_HI", 7, 0};
constexpr u32 low_word(u64 value) { return static_cast<u32>(value); }
constexpr u32 high_word(u64 value) { return low_word(value >> 32); }
constexpr u64 join_address(u32 low, u32 high) { return low | (kAddressHigh.as<u64>(high) << 32); }

// Names the entry of the submission's relocation table that the previous packet's address is in.
struct Relocation {
  static constexpr Opcode kOpcode = Opcode::Nop;
  static constexpr u32 kEntryWords = 4;
  u32 entry = 0;
  constexpr Body<1> body() const { return {entry * kEntryWords}; }
};

// Opens every stream: register writes take effect, with nothing loaded from or shadowed in memory.
struct ContextControl {
  static constexpr Opcode kOpcode = Opcode::ContextControl;
  static constexpr Field kEnable{"ENABLE", 31};
  static constexpr Body<2> body() { return {kEnable(true), kEnable(true)}; }
};

struct DispatchDirect {
  static constexpr Opcode kOpcode = Opcode::DispatchDirect;
  static constexpr Field kComputeShaderEnable{"COMPUTE_SHADER_EN", 0};
  std::array<u32, 3> groups = {1, 1, 1};
  constexpr Body<4> body() const {
    return {groups[0], groups[1], groups[2], kComputeShaderEnable(true)};
  }
};

// Cayman only, after a dispatch has drained: without it a later flush of a RAT can hang the chip.
// It frees the compute context, and nothing says that the next one inherits its values.
struct DeallocState {
  static constexpr Opcode kOpcode = Opcode::DeallocState;
  static constexpr Body<1> body() { return {0}; }
};

// Resets the compute context. On Cayman, drawing is unreliable after a dispatch until it is sent.
struct ClearState {
  static constexpr Opcode kOpcode = Opcode::ClearState;
  static constexpr Body<1> body() { return {0}; }
};

// Stops the prefetcher until the packets before this one have been executed.
struct PfpSyncMe {
  static constexpr Opcode kOpcode = Opcode::PfpSyncMe;
  static constexpr Body<1> body() { return {0}; }
};

enum class Event : u8 {
  CsPartialFlush = 0x07,                    // waits for compute wavefronts
  PsPartialFlush = 0x10,                    // waits for graphics wavefronts
  CacheFlushAndInvalidateTimestamp = 0x14,  // for EventWriteEop: flushes, then writes
  ZpassDone = 0x15,
  CacheFlushAndInvalidate = 0x16,  // the colour caches, which hold what RATs wrote
  PipelineStatisticsStart = 0x19,
  BottomOfPipeTimestamp = 0x28,  // for EventWriteEop: writes once earlier work has ended
  FlushDepthMetadata = 0x2C,
  FlushColorMetadata = 0x2E,
};

namespace event {
inline constexpr Field kType{"EVENT_TYPE", 5, 0};
inline constexpr Field kIndex{"EVENT_INDEX", 11, 8};

constexpr u32 word(Event type) {
  switch (type) {
    case Event::ZpassDone: return kType(type) | kIndex(1);
    case Event::CsPartialFlush:
    case Event::PsPartialFlush: return kType(type) | kIndex(4);
    case Event::CacheFlushAndInvalidateTimestamp:
    case Event::BottomOfPipeTimestamp: return kType(type) | kIndex(5);
    default: return kType(type);
  }
}
}  // namespace event

struct EventWrite {
  static constexpr Opcode kOpcode = Opcode::EventWrite;
  Event type = Event::CsPartialFlush;
  constexpr Body<1> body() const { return {event::word(type)}; }
};

enum class EopData : u8 { None, Value32, Value64, Clock };

// Writes to memory when the event leaves the pipeline. Eight bytes need an aligned address.
struct EventWriteEop {
  static constexpr Opcode kOpcode = Opcode::EventWriteEop;
  static constexpr Field kData{"DATA_SEL", 31, 29};
  Event type = Event::CacheFlushAndInvalidateTimestamp;
  u64 address = 0;
  EopData data = EopData::Value32;
  u64 value = 0;

  constexpr Body<5> body() const {
    return {event::word(type), low_word(address), kAddressHigh(high_word(address)) | kData(data),
            low_word(value), high_word(value)};
  }
  static constexpr EventWriteEop decode(BodyView body) {
    return {.type = event::kType.as<Event>(body[0]),
            .address = join_address(body[1], body[2]),
            .data = kData.as<EopData>(body[2]),
            .value = body[3] | (u64{body[4]} << 32)};
  }
};

// Writes to an 8-byte aligned address at once, without waiting for earlier work.
struct MemWrite {
  static constexpr Opcode kOpcode = Opcode::MemWrite;
  static constexpr Field kLowWordOnly{"DATA32", 18};
  u64 address = 0;
  u64 value = 0;
  bool low_word_only = false;

  constexpr Body<4> body() const {
    return {low_word(address), kAddressHigh(high_word(address)) | kLowWordOnly(low_word_only),
            low_word(value), high_word(value)};
  }
  static constexpr MemWrite decode(BodyView body) {
    return {.address = join_address(body[0], body[1]),
            .value = body[2] | (u64{body[3]} << 32),
            .low_word_only = kLowWordOnly.as<bool>(body[1])};
  }
};

// Flushes or invalidates caches over all memory. It does not wait for running shaders.
struct SurfaceSync {
  static constexpr Opcode kOpcode = Opcode::SurfaceSync;
  static constexpr u32 kAllMemory = 0xFFFFFFFF;
  static constexpr u32 kPollInterval = 10;
  u32 actions = 0;  // fields of cp_coher_cntl

  // Makes shaders see what the CPU, a copy or a flushed RAT wrote.
  static constexpr SurfaceSync invalidate(bool vertex_cache) {
    return {cp_coher_cntl::kTextureCache(true) | cp_coher_cntl::kVertexCache(vertex_cache) |
            cp_coher_cntl::kShaderCache(true)};
  }
  // The same, and writes back what all RATs hold. Cacheless stores go through the depth block.
  static constexpr SurfaceSync full(bool vertex_cache) {
    return {invalidate(vertex_cache).actions | cp_coher_cntl::kColor0To7.mask() |
            cp_coher_cntl::kColor8To11.mask() | cp_coher_cntl::kColorCache(true) |
            cp_coher_cntl::kDepthTarget(true) | cp_coher_cntl::kDepthCache(true) |
            cp_coher_cntl::kExportCache(true)};
  }
  constexpr Body<4> body() const { return {actions, kAllMemory, 0, kPollInterval}; }
};

// A copy of any alignment (relocations: source, destination), or a fill of whole dwords with the
// low word of `source` (relocation: destination). The ranges must not overlap or be empty.
struct CpDma {
  static constexpr Opcode kOpcode = Opcode::CpDma;
  static constexpr u32 kMaxBytes = (1U << 21) - 8;
  static constexpr Field kToGds{"DST_SEL", 21, 20};  // word 1
  static constexpr Field kFromGds{"SRC_SEL_GDS", 29};
  static constexpr Field kFill{"SRC_SEL_DATA", 30};
  static constexpr Field kSync{"CP_SYNC", 31};
  static constexpr Field kBytes{"BYTE_COUNT", 20, 0};  // word 4
  static constexpr Field kSwapsAndSpaces{"COMMAND", 29, 22};
  u64 source = 0;
  u64 destination = 0;
  u32 bytes = 0;
  bool fill = false;
  bool sync = false;  // later packets wait for this transfer and those before it

  constexpr Body<5> body() const {
    return {low_word(source), kAddressHigh(high_word(source)) | kFill(fill) | kSync(sync),
            low_word(destination), kAddressHigh(high_word(destination)), kBytes(bytes)};
  }
  static constexpr CpDma decode(BodyView body) {
    return {.source = join_address(body[0], body[1]),
            .destination = join_address(body[2], body[3]),
            .bytes = kBytes.get(body[4]),
            .fill = kFill.as<bool>(body[1]),
            .sync = kSync.as<bool>(body[1])};
  }
};

// Our own use of NOP, which the chip skips: names the OpenCL kernel of the dispatches that follow,
// for dumps and profiles. The body is kMagic, a word of these fields, and the name padded with
// zeros.
namespace label {
inline constexpr u32 kMagic = 0x6C633672;  // "r6cl"
inline constexpr Field kLength{"LENGTH", 9, 0};
inline constexpr Field kStartsLaunch{"STARTS_LAUNCH", 31};  // clear for later parts of a split one
}  // namespace label

template <typename P>
concept Packet = requires(const P& packet) {
  P::kOpcode;
  packet.body().size();
};

// Whether a packet other than a register write belongs to the compute state.
constexpr bool takes_compute_bit(Opcode opcode) {
  return opcode == Opcode::DispatchDirect || opcode == Opcode::DeallocState ||
         opcode == Opcode::ClearState;
}

}  // namespace r600cl::hw::pm4
