#include "hardware/isa/alu.h"

#include <algorithm>
#include <stdexcept>

#include "hardware/isa/fields.h"

namespace r600cl::hw {
namespace {

constexpr Bits kLast = bit(0, 31);
constexpr Bits kOp2Code{1, 17, 7};
constexpr Bits kOp3Code{1, 17, 13};
constexpr Bits kOp3Mark{1, 17, 15};  // zero in every Op2 code
// The bits of an LDS offset lie wherever the Op3 form had one to spare.
constexpr std::array kLdsOffset{bit(1, 27), bit(1, 12), bit(1, 28),
                                bit(1, 31), bit(0, 12), bit(0, 25)};

// All but the opcode, LAST and the LDS offset.
void fields(AluForm form, auto& self, auto&& field) {
  const auto source = [&](auto& src, unsigned word, unsigned low) {
    field(src.sel, Bits{word, low + 8, low});
    field(src.rel, bit(word, low + 9));
    field(src.chan, Bits{word, low + 11, low + 10});
    if (form != AluForm::Lds) field(src.neg, bit(word, low + 12));
  };
  source(self.src[0], 0, 0);
  source(self.src[1], 0, 13);
  field(self.index_mode, Bits{0, 28, 26});
  field(self.pred_sel, Bits{0, 30, 29});
  if (form == AluForm::Op2) {
    field(self.src[0].abs, bit(1, 0));
    field(self.src[1].abs, bit(1, 1));
    field(self.update_exec_mask, bit(1, 2));
    field(self.update_pred, bit(1, 3));
    field(self.write, bit(1, 4));
    field(self.omod, Bits{1, 6, 5});
  } else {
    source(self.src[2], 1, 0);
  }
  field(self.bank_swizzle, Bits{1, 20, 18});
  field(self.dst.chan, Bits{1, 30, 29});
  if (form == AluForm::Lds) {
    field(self.lds_op, Bits{1, 26, 21});
  } else {
    field(self.dst.gpr, Bits{1, 27, 21});
    field(self.dst.rel, bit(1, 28));
    field(self.clamp, bit(1, 31));
  }
}

bool form_holds_modifiers(const AluInstruction& alu) {
  const AluForm form = info(alu.op).form;
  if (form == AluForm::Op2) return true;
  if (alu.omod != OutputModifier::None || alu.update_exec_mask || alu.update_pred ||
      std::ranges::any_of(alu.src, &AluSource::abs)) {
    return false;
  }
  return form == AluForm::Op3 || (!alu.clamp && std::ranges::none_of(alu.src, &AluSource::neg) &&
                                  alu.lds_offset >> kLdsOffset.size() == 0);
}

}  // namespace

std::optional<unsigned> AluGroup::filler_slot() const {
  const auto& trans = slots[kTransSlot];
  if (!trans || info(trans->op).evergreen == SlotClass::Trans || slots.at(trans->dst.chan)) {
    return std::nullopt;
  }
  return trans->dst.chan;
}

unsigned AluGroup::literal_count() const {
  unsigned count = 0;
  for (const auto& slot : slots) {
    if (!slot) continue;
    for (const AluSource& source : slot->sources()) {
      if (source.sel == sel::kLiteral) count = std::max(count, source.chan + 1U);
    }
  }
  return round_up(count, 2);
}

unsigned AluGroup::size() const {
  const auto filled =
      std::ranges::count_if(slots, [](const auto& slot) { return slot.has_value(); });
  return filled + (filler_slot() ? 1 : 0) + (literal_count() / 2);
}

std::array<u32, 2> encode(const AluInstruction& instruction, bool last) {
  if (!form_holds_modifiers(instruction)) {
    throw std::out_of_range("an instruction has a modifier that its form lacks");
  }
  const AluOpInfo& op = info(instruction.op);
  std::array<u32, 2> words{};
  fields(op.form, instruction, [&](auto member, Bits bits) { bits.write(words, member); });
  (op.form == AluForm::Op2 ? kOp2Code : kOp3Code).write(words, op.code);
  kLast.write(words, last);
  if (instruction.is_lds()) {
    for (size_t i = 0; i < kLdsOffset.size(); ++i) {
      kLdsOffset[i].write(words, (instruction.lds_offset >> i) & 1U);
    }
  }
  return words;
}

std::optional<AluInstruction> decode_alu(std::span<const u32, 2> words) {
  const u32 op3_code = kOp3Code.read(words);
  const AluForm wide_form = op3_code == info(AluOp::LdsIdxOp).code ? AluForm::Lds : AluForm::Op3;
  const auto op = kOp3Mark.read(words) == 0 ? find_alu_op(AluForm::Op2, kOp2Code.read(words))
                                            : find_alu_op(wide_form, op3_code);
  if (!op) return std::nullopt;

  AluInstruction alu{.op = *op, .write = info(*op).form == AluForm::Op3};
  fields(info(*op).form, alu, [&]<class T>(T& member, Bits bits) { member = bits.read<T>(words); });
  if (alu.is_lds()) {
    if (name(alu.lds_op).empty()) return std::nullopt;
    for (size_t i = 0; i < kLdsOffset.size(); ++i) alu.lds_offset |= kLdsOffset[i].read(words) << i;
  }
  return alu;
}

bool ends_group(std::span<const u32, 2> words) { return kLast.read<bool>(words); }

}  // namespace r600cl::hw
