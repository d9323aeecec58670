// Instruction selection for memory: loads, stores and atomics become fetches, RAT writes and LDS
// instructions.
//
//   x = load.global.32 p   =>   x = fetch.32 p
//   store.global.32 q, x        rat.STORE_RAW q >> 2, x cacheless
//
// An object takes the fast path unless one of its writes needs the complete one; the two must not
// meet in one block of memory. Likewise it is read through the caches unless one of its loads must
// bypass them: an uncached read may still hit a line that a cached one, of any wavefront, has left
// in L1 (Evergreen ISA, 7.2 and 8.2).
//
// Private arrays lie in interleaved rows (compiler/abi/abi.h), and an index is held within its
// array, so that an overrun harms nothing else.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "compiler/abi/abi.h"
#include "compiler/backend/analysis/overlap.h"
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/error.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/header.h"
#include "compiler/backend/ir/position.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using hw::LdsOp;
using hw::RatOp;
using ir::literal;
using ir::Operand;
using ir::Space;

constexpr u32 kRowBytes = compiler::kPrivateRowBytes;
constexpr u32 kRowShift = std::countr_zero(kRowBytes);
constexpr i64 kMaxFetchOffset = 0xFFFF;

struct AtomicOpcodes {
  RatOp rat;
  RatOp rat_returning;
  LdsOp lds;
  LdsOp lds_returning;
};

// In the order of ir::AtomicOp.
constexpr auto kAtomics = std::to_array<AtomicOpcodes>({
    {RatOp::Add, RatOp::AddRtn, LdsOp::Add, LdsOp::AddRet},
    {RatOp::Sub, RatOp::SubRtn, LdsOp::Sub, LdsOp::SubRet},
    {RatOp::And, RatOp::AndRtn, LdsOp::And, LdsOp::AndRet},
    {RatOp::Or, RatOp::OrRtn, LdsOp::Or, LdsOp::OrRet},
    {RatOp::Xor, RatOp::XorRtn, LdsOp::Xor, LdsOp::XorRet},
    {RatOp::MinInt, RatOp::MinIntRtn, LdsOp::MinInt, LdsOp::MinIntRet},
    {RatOp::MaxInt, RatOp::MaxIntRtn, LdsOp::MaxInt, LdsOp::MaxIntRet},
    {RatOp::MinUint, RatOp::MinUintRtn, LdsOp::MinUint, LdsOp::MinUintRet},
    {RatOp::MaxUint, RatOp::MaxUintRtn, LdsOp::MaxUint, LdsOp::MaxUintRet},
    {RatOp::StoreTyped, RatOp::XchgRtn, LdsOp::Write, LdsOp::XchgRet},
    {RatOp::CmpxchgInt, RatOp::CmpxchgIntRtn, LdsOp::CmpStore, LdsOp::CmpXchgRet},
});

void lower_local_load(const ir::Builder& b, const ir::Instruction& instruction, Operand address) {
  const ir::Load& load = *instruction.as<ir::Load>();
  const u32 size = load.access.element_bytes;
  const u32 count = instruction.results.size();
  const u32 together =
      std::has_single_bit(count) ? std::min({size * count, u32{load.access.alignment}, 4U}) : size;
  const bool is_signed = load.sign_extend && together == size;
  LdsOp op = LdsOp::ReadRet;
  if (together == 1) op = is_signed ? LdsOp::ByteReadRet : LdsOp::UbyteReadRet;
  if (together == 2) op = is_signed ? LdsOp::ShortReadRet : LdsOp::UshortReadRet;
  Operand read;
  for (u32 i = 0; i < count; ++i) {
    if (i * size % together == 0)
      read = b.emit(ir::Lds{op}, {b.add(address, literal(i * size))}, 1)[0];
    b.define(instruction.results[i], together == size ? read
                                                      : b.extract(read, i * size % together * 8,
                                                                  size * 8, load.sign_extend));
  }
}

void lower_local(const ir::Builder& b, const ir::Instruction& instruction,
                 const ir::Access& access) {
  const ir::Operands& in = instruction.operands;
  const Operand address = b.add(in[0], literal(access.offset));
  if (instruction.is<ir::Load>()) return lower_local_load(b, instruction, address);
  if (const auto* atomic = instruction.as<ir::Atomic>()) {
    const AtomicOpcodes& opcodes = kAtomics[static_cast<size_t>(atomic->op)];
    b.append({ir::Lds{instruction.results.empty() ? opcodes.lds : opcodes.lds_returning},
              in.size() == 3 ? ir::Operands{address, in[2], in[1]} : ir::Operands{address, in[1]},
              instruction.results});
    return;
  }
  const u32 size = access.element_bytes;
  for (u32 i = 1; i < in.size(); ++i) {
    const Operand here = b.add(address, literal((i - 1) * size));
    if (size == 4 && i + 1 < in.size()) {
      b.emit(ir::Lds{LdsOp::WriteRel, 1}, {here, in[i], in[i + 1]});
      ++i;
    } else {
      b.emit(ir::Lds{size == 4 ? LdsOp::Write : (size == 2 ? LdsOp::ShortWrite : LdsOp::ByteWrite)},
             {here, in[i]});
    }
  }
}

// A base that is not negative, and an offset that a fetch can add to it.
struct Address {
  Operand base;
  u32 offset = 0;
};

class Lowerer {
 public:
  Lowerer(ir::Function& function, const hw::Chip& chip, bool disjoint)
      : function_(function), chip_(chip), disjoint_(disjoint), values_(function) {}

  void run() {
    ir::for_each_instruction(function_.body, [&](const ir::Instruction& instruction) {
      const ir::Access* access = ir::access_of(instruction);
      if (access == nullptr) return;
      if (instruction.is<ir::Load>()) {
        if (access->space == Space::Global && access->ordered) uncached_.insert(path_of(*access));
        return;
      }
      if (instruction.is<ir::Atomic>() || access->element_bytes < 4)
        complete_.insert(path_of(*access));
      writes_anywhere_ |= access->space == Space::Global && access->object == ir::kAnyObject;
    });
    keep_releases_atomic();
    place_arrays();
    ir::for_each_block(function_.body, [&](ir::Block& block) { lower(block); });
    function_.private_arrays.clear();
  }

 private:
  using Path = std::pair<Space, u32>;

  // Even `restrict` pointers may lead to one block, unless the buffers are disjoint.
  Path path_of(const ir::Access& access) const {
    return {access.space, access.space == Space::Global && disjoint_ ? access.object : 0};
  }

  bool is_complete(const ir::Access& access) const {
    if (access.space != Space::Global || !writes_anywhere_)
      return complete_.contains(path_of(access));
    return std::ranges::count(complete_, Space::Global, &Path::first) != 0;
  }

  bool is_uncached(const ir::Access& access) const {
    if (uncached_.contains(path_of(access))) return true;
    const bool may_meet_any =
        access.object == ir::kAnyObject || uncached_.contains({Space::Global, ir::kAnyObject});
    return may_meet_any && !access.read_only && !uncached_.empty();
  }

  // An exchange whose result is unused becomes a plain store. Where it may release a lock it stays
  // an atomic, as nothing else in the machine code tells such a hand-over from a race.
  void keep_releases_atomic() {
    bool polls = false;
    ir::for_each_instruction(function_.body, [&](const ir::Instruction& instruction) {
      polls = polls || ir::is_poll(instruction);
    });
    ir::for_each_instruction(function_.body, [&](ir::Instruction& instruction) {
      const auto* atomic = instruction.as<ir::Atomic>();
      if (polls && atomic != nullptr && atomic->op == ir::AtomicOp::Exchange &&
          instruction.results.empty()) {
        instruction.results.push_back(function_.new_value());
      }
    });
  }

  void place_arrays() {
    if (function_.private_arrays.empty()) return;
    u64 end = function_.private_bytes;
    for (const ir::PrivateArray& array : function_.private_arrays) {
      starts_.push_back(end);
      end += round_up(std::max(u64{array.bytes}, u64{1}), kRowBytes);
    }
    if (end > compiler::kMaxPrivateBytes) {
      throw Unsupported(fmt::format("it needs {} bytes of private memory, and the limit is {}", end,
                                    compiler::kMaxPrivateBytes));
    }
    function_.private_bytes = end;

    ir::prepend(function_, [&](const ir::Builder& b, const ir::Ids& ids) {
      const Operand item = ir::item_in_work_group(b, ids);
      item_ = ir::item_in_dispatch(b, ir::work_group_in_dispatch(b, ids), item);
      row_items_ = b.shift_right(header::kPrivateStride, kRowShift);
    });
  }

  void lower(ir::Block& block) {
    lowest_.clear();
    for (const ir::Instruction& instruction : block.instructions) {
      if (ir::access_of(instruction) == nullptr) continue;
      const Footprint place(instruction);
      i64& lowest =
          lowest_.try_emplace({place.access.space, place.base}, place.start()).first->second;
      lowest = std::min(lowest, place.start());
    }
    ir::Region lowered;
    const ir::Builder b(function_, lowered);
    for (const ir::Instruction& instruction : block.instructions) {
      function_.origin = instruction.origin;
      const ir::Access* access = ir::access_of(instruction);
      if (access == nullptr) {
        if (!instruction.is<ir::Fence>()) b.append(instruction);
      } else if (access->space == Space::Local) {
        lower_local(b, instruction, *access);
      } else if (instruction.is<ir::Load>()) {
        fetch(b, instruction, address_of(b, Footprint(instruction)));
      } else {
        write(b, instruction, address_of(b, Footprint(instruction)));
      }
    }
    block = lowered.empty() ? ir::Block{} : std::get<ir::Block>(std::move(lowered.front()));
  }

  // The hardware's sum is not known to wrap. The lowest address that the block reaches from a base
  // is a real one, and so is not negative; nor is what lies just before a buffer.
  Address address_of(const ir::Builder& b, const Footprint& place) const {
    if (place.access.space == Space::Private) return private_address(b, place);
    const i64 lowest = lowest_.at({place.access.space, place.base});
    const bool is_near =
        place.access.space == Space::Global && lowest < compiler::kUnusedSlabBytes / 2;
    const i64 anchor = lowest >= 0 && (is_near || values_.known(place.base).fits(31)) ? 0 : lowest;
    const i64 offset = (place.start() - anchor) & kMaxFetchOffset;
    return {b.add(place.base, literal(place.start() - offset)), static_cast<u32>(offset)};
  }

  Address private_address(const ir::Builder& b, const Footprint& place) const {
    if (place.access.object == ir::kAnyObject) throw InternalError("a private access has no array");
    const ir::PrivateArray& array = function_.private_arrays[place.access.object];
    const u32 unit = std::bit_ceil<u32>(place.bytes);
    const u32 last = round_up(std::max(array.bytes, 1U), kRowBytes) - unit;
    const u32 shift = place.access.offset - array.address;
    Operand position = b.alu(MinUint, b.add(place.base, literal(shift)), literal(last));
    // Where the base is made of whole rows, only the row varies.
    const bool has_whole_rows = values_.known(place.base).trailing_zeros() >= kRowShift;
    const Operand column =
        b.bit_and(has_whole_rows ? literal(shift) : position, literal(kRowBytes - unit));
    const Operand row = b.add(b.shift_right(position, kRowShift),
                              literal(starts_[place.access.object] / kRowBytes));
    const Operand start = b.shift_left(
        row == ir::kFalse ? item_ : b.alu(MulAddUint24, row, row_items_, item_), kRowShift);
    return column.is_literal() ? Address{start, column.bits} : Address{b.add(start, column)};
  }

  void fetch(const ir::Builder& b, const ir::Instruction& instruction,
             const Address& address) const {
    const ir::Load& load = *instruction.as<ir::Load>();
    u32 resource =
        is_uncached(load.access) ? compiler::kUncachedSlabResource : compiler::kSlabResource;
    if (load.access.space == Space::Private) resource = compiler::kPrivateResource;
    if (load.access.space == Space::Arguments) resource = compiler::kParameterResource;
    b.append({ir::Fetch{static_cast<u8>(resource), load.access.element_bytes, load.sign_extend,
                        load.access.read_only, static_cast<u16>(address.offset)},
              {address.base},
              instruction.results});
  }

  void write(const ir::Builder& b, const ir::Instruction& instruction,
             const Address& address) const {
    const ir::Access& access = *ir::access_of(instruction);
    const ir::Operands& in = instruction.operands;
    ir::Rat rat{
        .rat = access.space == Space::Private ? u8{compiler::kPrivateRat} : u8{compiler::kSlabRat},
        .cacheless = !is_complete(access),
        .acknowledged = access.ordered};
    const auto emit = [&](RatOp op, const ir::Operands& operands) {
      rat.op = op;
      b.append({rat, operands, instruction.results});
    };
    const auto index = [&](u32 offset, u32 unit) {
      const Operand start = b.add(address.base, literal(offset % unit));
      return b.add(b.shift_right(start, std::countr_zero(unit)), literal(offset / unit));
    };
    if (const auto* atomic = instruction.as<ir::Atomic>()) {
      const AtomicOpcodes& opcodes = kAtomics[static_cast<size_t>(atomic->op)];
      const Operand dword = index(address.offset, 4);
      emit(instruction.results.empty() ? opcodes.rat : opcodes.rat_returning,
           in.size() == 3 ? ir::Operands{dword, in[1], {}, in[2], in[2]}
                          : ir::Operands{dword, in[1]});
      return;
    }
    const u32 size = access.element_bytes;
    const u32 count = in.size() - 1;
    const u32 together =
        rat.cacheless && std::has_single_bit(count) ? std::min(count, access.alignment / 4U) : 1;
    for (u32 i = 0; i < count; i += together) {
      const u32 offset = address.offset + i * size;
      if (size == 4) {
        ir::Operands operands{index(offset, 4)};
        for (u32 part = 0; part < together; ++part) operands.push_back(in[1 + i + part]);
        const RatOp raw = chip_.is_cayman() ? RatOp::StoreDword : RatOp::StoreRaw;
        emit(rat.cacheless ? raw : RatOp::StoreTyped, operands);
      } else if (chip_.is_cayman()) {
        emit(size == 1 ? RatOp::StoreByte : RatOp::StoreShort, {index(offset, size), in[1 + i]});
      } else {
        const Operand bit =
            b.shift_left(b.bit_and(b.add(address.base, literal(offset % 4)), literal(3)), 3);
        const Operand mask = literal(low_bits(8 * size));
        const Operand data = b.alu(LshlInt, b.bit_and(in[1 + i], mask), bit);
        emit(RatOp::Mskor, {index(offset, 4), data, {}, {}, b.alu(LshlInt, mask, bit)});
      }
    }
  }

  ir::Function& function_;
  const hw::Chip& chip_;
  bool disjoint_;
  Values values_;
  std::set<Path> complete_;
  std::set<Path> uncached_;
  bool writes_anywhere_ = false;
  std::vector<u32> starts_;                          // of the private arrays
  Operand item_;                                     // the work-item's position in the dispatch
  Operand row_items_;                                // from one row to the next
  std::map<std::pair<Space, Operand>, i64> lowest_;  // the block's lowest offset from each base
};

}  // namespace

void lower_memory(ir::Function& function, const hw::Chip& chip, bool disjoint) {
  Lowerer(function, chip, disjoint).run();
}

}  // namespace r600cl::backend
