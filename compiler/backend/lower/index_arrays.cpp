// Register indexing: keeps small private arrays in registers, which MOVA_INT and relative
// addressing choose among at run time.
//
//   r = load.private.32 p   =>   i = MIN_UINT p >> 4, last
//                                x, y, z, w = indexed i
//                                r = (p & 8) ? ((p & 4) ? w : z) : ((p & 4) ? y : x)
//
// A register holds one row of 16 bytes. Only the register can be chosen at run time, so selects
// choose the channel, and a store rewrites each channel that it might name. As in private memory,
// an access lies within one row, and the row is held within its array.
#include <algorithm>
#include <bit>

#include "compiler/abi/abi.h"
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/lower/passes.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::literal;
using ir::Operand;

constexpr u32 kDword = 4;
constexpr u32 kRowBytes = kDword * hw::kChannels;
constexpr u32 kRowShift = std::countr_zero(kRowBytes);
static_assert(kRowBytes == compiler::kPrivateRowBytes);

// One load or store, and the register that it goes to.
class RowAccess {
 public:
  RowAccess(const ir::Builder& b, const ir::Instruction& instruction, const Values& values,
            ir::Indexed array)
      : b_(b), instruction_(instruction), array_(array) {
    const ir::Access& access = *ir::access_of(instruction);
    size_ = access.element_bytes;
    elements_ = instruction.results.size() + instruction.operands.size() - 1;
    const u32 unit = std::bit_ceil(size_ * elements_);
    const Operand address = instruction.operands[0];
    const u32 shift = access.offset - b.function().private_arrays[access.object].address;
    const u32 known_bits = address.is_literal()
                               ? kRowShift
                               : std::min(values.known(address).trailing_zeros(), kRowShift);
    const u32 fixed = shift + (address.is_literal() ? address.bits : 0);

    stride_ = std::max({1U << known_bits, unit, kDword});
    start_ = fixed & (stride_ - 1) & ~(std::max(unit, kDword) - 1);
    position_ = b.add(address, literal(shift));
    if (unit < kDword) bit_ = b.shift_left(b.bit_and(position_, literal(kDword - unit)), 3);
    row_ = b.alu(MinUint, b.shift_right(position_, kRowShift), literal(array.count - 1));
    // Those that are not needed are dead code.
    for (u32 channel = 0; channel < hw::kChannels; ++channel)
      dwords_[channel] = b.emit(at(channel), {row_}, 1)[0];
  }

  void load(bool sign_extend) const {
    for (u32 element = 0; element < elements_; ++element) {
      std::vector<Operand> candidates;
      for (u32 i = 0; i < choices(); ++i) candidates.push_back(dwords_[channel_of(element, i)]);
      Operand value = b_.select_among(std::move(candidates), position_, stride_);
      if (size_ < kDword)
        value = b_.alu(sign_extend ? BfeInt : BfeUint, value, bit_of(element), literal(8 * size_));
      b_.define(instruction_.results[element], value);
    }
  }

  void store() {
    const Operand chosen = b_.bit_and(position_, literal(kRowBytes - stride_));
    u32 written = 0;
    for (u32 element = 0; element < elements_; ++element) {
      const Operand data = b_.alu(LshlInt, instruction_.operands[1 + element], bit_of(element));
      const Operand mask = b_.alu(LshlInt, literal(low_bits(8 * size_)), bit_of(element));
      for (u32 i = 0; i < choices(); ++i) {
        Operand& dword = dwords_[channel_of(element, i)];
        const Operand changed = size_ == kDword ? data : b_.alu(BfiInt, mask, data, dword);
        dword = choices() == 1
                    ? changed
                    : b_.select(b_.bit_xor(chosen, literal(i * stride_)), dword, changed);
        written |= 1U << channel_of(element, i);
      }
    }
    for (u32 channel = 0; channel < hw::kChannels; ++channel) {
      if ((written >> channel & 1) != 0) b_.emit(at(channel), {row_, dwords_[channel]});
    }
  }

 private:
  ir::Indexed at(u32 channel) const {
    return {array_.first, array_.count, static_cast<u8>(channel)};
  }
  u32 choices() const { return kRowBytes / stride_; }
  u32 channel_of(u32 element, u32 choice) const {
    return (start_ + choice * stride_ + element * size_) / kDword;
  }
  Operand bit_of(u32 element) const { return b_.add(bit_, literal(element * size_ % kDword * 8)); }

  const ir::Builder& b_;
  const ir::Instruction& instruction_;
  ir::Indexed array_;
  u32 size_ = 0;  // of an element
  u32 elements_ = 0;
  // The first element's dword lies at start_ in the row, or a multiple of stride_ beyond.
  u32 start_ = 0;
  u32 stride_ = 0;
  Operand position_;          // in the array, in bytes
  Operand bit_ = ir::kFalse;  // of the first element in its dword
  Operand row_;
  std::array<Operand, hw::kChannels> dwords_;
};

}  // namespace

void index_arrays(ir::Function& function) {
  std::vector<ir::Indexed> places;
  std::vector<bool> is_indexed;
  u32 taken = 0;
  for (const ir::PrivateArray& array : function.private_arrays) {
    const u32 rows = std::max(divide_up(array.bytes, kRowBytes), 1U);
    places.push_back({static_cast<u8>(taken), static_cast<u8>(rows)});
    is_indexed.push_back(taken + rows <= ir::kMaxIndexedRegisters);
    if (is_indexed.back()) taken += rows;
  }
  if (taken == 0) return;

  const Values values(function);
  ir::rewrite(function, [&](const ir::Builder& b, const ir::Instruction& instruction) {
    const ir::Access* access = ir::access_of(instruction);
    if (access == nullptr || access->space != ir::Space::Private ||
        access->object == ir::kAnyObject || !is_indexed[access->object]) {
      return false;
    }
    RowAccess row(b, instruction, values, places[access->object]);
    if (const auto* load = instruction.as<ir::Load>()) {
      row.load(load->sign_extend);
    } else {
      row.store();
    }
    return true;
  });
  ir::remove_private_arrays(function, is_indexed);
}

}  // namespace r600cl::backend
