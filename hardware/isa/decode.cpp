// From untrusted words to a Program.
#include <algorithm>

#include <fmt/format.h>

#include "hardware/isa/program.h"

namespace r600cl::hw {
namespace {

using Slot = std::span<const u32, kCfWords>;

class Decoder {
 public:
  Decoder(std::span<const u32> words, Isa isa)
      : words_(words), slots_(words.size() / kCfWords), program_{.isa = isa} {}

  // Throws a Violation.
  Program run() && {
    const size_t length = cf_length();
    unclaimed_slots_ = slots_ - length;
    program_.cf.reserve(length);
    for (address_ = 0; address_ < length; ++address_) {
      CfInstruction instruction = decode_cf();
      std::visit([&](auto& each) { complete(each, length); }, instruction);
      program_.cf.push_back(std::move(instruction));
    }
    return std::move(program_);
  }

 private:
  [[noreturn]] void refuse(Rule rule, std::string detail) const {
    Violation violation{rule, std::move(detail)};
    if (address_ < slots_) {
      violation.where = fmt::format("CF instruction {}: {:08X} {:08X}", address_, slot(address_)[0],
                                    slot(address_)[1]);
    }
    throw violation;
  }

  Slot slot(size_t address) const { return words_.subspan(address * kCfWords).first<kCfWords>(); }

  // Found before anything is stored, so that a large buffer of zeros costs no memory.
  size_t cf_length() {
    size_t limit = slots_;
    for (address_ = 0; address_ < slots_; ++address_) {
      const CfInstruction instruction = decode_cf();
      if (const auto* alu = std::get_if<AluClause>(&instruction))
        limit = std::min<size_t>(limit, alu->address);
      if (const auto* fetch = std::get_if<FetchClause>(&instruction))
        limit = std::min<size_t>(limit, fetch->control.address);
      if (!ends_program(instruction, program_.isa)) continue;
      // LLVM follows a store that ends the program with a NOP that does so again. A clause can
      // start with the same bits.
      const auto second_end = encode(Control{.end_of_program = true});
      const bool twice = program_.isa == Isa::Evergreen && address_ + 1 < limit &&
                         std::ranges::equal(slot(address_ + 1), second_end);
      return address_ + (twice ? 2 : 1);
    }
    refuse(Rule::NoEnd, fmt::format("none of {} instructions ends it", slots_));
  }

  CfInstruction decode_cf() const {
    const Slot words = slot(address_);
    const auto alu_op = kCfAluOpcode.read<CfAluOp>(words);
    if (alu_op == CfAluOp::Extended) return decode<AluExtension>(words);
    if (alu_op >= CfAluOp::Alu) return decode<AluClause>(words);

    const auto op = kCfOpcode.read<CfOp>(words);
    require_known(op, "CF");
    switch (op) {
      case CfOp::Tex:
      case CfOp::Vtx: return decode<FetchClause>(words);
      case CfOp::MemRat:
      case CfOp::MemRatCacheless: return decode<RatWrite>(words);
      case CfOp::MemScratch: return decode<ScratchWrite>(words);
      default: return decode<Control>(words);
    }
  }

  template <class Op>
  void require_known(Op op, std::string_view kind) const {
    if (name(op).empty()) {
      refuse(Rule::UnknownOpcode, fmt::format("{} opcode {:#x}", kind, static_cast<unsigned>(op)));
    }
  }

  void note_reserved_bits(const auto& decoded, std::span<const u32> words) {
    auto& noted = program_.reserved_bits_at;
    if (!std::ranges::equal(std::span<const u32>(encode(decoded)).first(words.size()), words) &&
        (noted.empty() || noted.back() != address_)) {
      noted.push_back(static_cast<u32>(address_));
    }
  }

  template <class Instruction>
  void complete(Instruction& instruction, size_t length) {
    note_reserved_bits(instruction, slot(address_));
    if constexpr (std::is_same_v<Instruction, Control>) {
      if (has_target(instruction.op) && instruction.address >= length) {
        refuse(Rule::OutsideProgram,
               fmt::format("the target is {}, of {} CF instructions", instruction.address, length));
      }
    } else if constexpr (std::is_same_v<Instruction, RatWrite>) {
      require_known(instruction.op, "RAT");
    } else if constexpr (std::is_same_v<Instruction, AluClause>) {
      auto rest = claim(instruction.address, instruction.size, length);
      while (!rest.empty()) instruction.groups.push_back(take_group(rest));
    } else if constexpr (std::is_same_v<Instruction, FetchClause>) {
      const Control& control = instruction.control;
      auto rest = claim(control.address, size_t{control.count} * kFetchSlots, length);
      for (; !rest.empty(); rest = rest.subspan(kFetchWords)) {
        instruction.fetches.push_back(decode_fetch(rest.template first<kFetchWords>()));
      }
    }
  }

  // Clauses may overlap, but not so much that the Program grows out of proportion to the words.
  std::span<const u32> claim(size_t first, size_t count, size_t length) {
    if (first < length || !fits_within(first, count, slots_) || count > unclaimed_slots_) {
      refuse(Rule::OutsideProgram,
             fmt::format("no room for a clause of {} slots at {}, between {} and {}", count, first,
                         length, slots_));
    }
    unclaimed_slots_ -= count;
    return words_.subspan(first * kCfWords, count * kCfWords);
  }

  std::span<const u32> take(std::span<const u32>& rest, size_t count) const {
    if (rest.size() < count) refuse(Rule::SplitGroup, "the last group is cut short");
    const auto taken = rest.first(count);
    rest = rest.subspan(count);
    return taken;
  }

  AluGroup take_group(std::span<const u32>& rest) const {
    AluGroup group;
    unsigned first_free = 0;
    for (bool last = false; !last;) {
      const Slot words = take(rest, kCfWords).first<kCfWords>();
      const auto refuse_words = [&](Rule rule) {
        refuse(rule, fmt::format("ALU instruction {:08X} {:08X}", words[0], words[1]));
      };
      const auto alu = decode_alu(words);
      const auto unknown = [](const AluSource& source) {
        return source.kind() == SourceKind::Unknown;
      };
      if (!alu || std::ranges::any_of(alu->sources(), unknown)) refuse_words(Rule::UnknownOpcode);

      const bool trans =
          info(alu->op).slots(program_.isa) == SlotClass::Trans || group.slots[alu->dst.chan];
      const unsigned place = trans ? kTransSlot : alu->dst.chan;
      if (place < first_free || (trans && program_.isa == Isa::Cayman))
        refuse_words(Rule::SlotOrder);
      group.slots[place] = alu;
      first_free = place + 1;
      last = ends_group(words);
    }
    std::ranges::copy(take(rest, group.literal_count()), group.literals.begin());
    return group;
  }

  Fetch decode_fetch(std::span<const u32, kFetchWords> words) {
    const auto checked = [&](const auto& fetch) {
      // The last word is padding, which AMD's compiler does not clear.
      note_reserved_bits(fetch, words.first<kFetchWords - 1>());
      return Fetch(fetch);
    };
    if (kFetchOpcode.read(words) == kMemoryReadOpcode) return checked(decode<ScratchRead>(words));
    if (!name(kFetchOpcode.read<VertexOp>(words)).empty())
      return checked(decode<VertexFetch>(words));
    require_known(kFetchOpcode.read<TexOp>(words), "fetch");
    return checked(decode<TextureFetch>(words));
  }

  std::span<const u32> words_;
  size_t slots_;
  Program program_;
  size_t address_ = 0;  // of the CF instruction at hand
  size_t unclaimed_slots_ = 0;
};

}  // namespace

std::variant<Program, Violation> decode_program(std::span<const u32> words, Isa isa) {
  try {
    return Decoder(words, isa).run();
  } catch (Violation& violation) {
    return std::move(violation);
  }
}

}  // namespace r600cl::hw
