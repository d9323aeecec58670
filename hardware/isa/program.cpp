// Laying a program out and encoding it. The way back is in decode.cpp.
#include "hardware/isa/program.h"

#include <algorithm>
#include <stdexcept>

namespace r600cl::hw {
namespace {

void check_slots(const AluGroup& group, Isa isa) {
  if (group.size() == 0) throw std::invalid_argument("a group is empty");
  if (isa == Isa::Cayman && group.slots[kTransSlot]) {
    throw std::invalid_argument("this chip has no t slot");
  }
  for (unsigned slot = 0; slot < kChannels; ++slot) {
    const auto& alu = group.slots[slot];
    if (alu && (alu->dst.chan != slot || info(alu->op).slots(isa) == SlotClass::Trans)) {
      throw std::invalid_argument("an instruction would be read into another slot");
    }
  }
}

void append(std::vector<u32>& words, std::span<const u32> more) {
  words.insert(words.end(), more.begin(), more.end());
}

void append(std::vector<u32>& words, AluGroup group) {
  if (const auto filler = group.filler_slot()) {
    group.slots[*filler] =
        AluInstruction{.op = AluOp::Nop, .dst = {.chan = static_cast<u8>(*filler)}};
  }
  unsigned last = kSlots - 1;
  while (!group.slots[last]) --last;
  for (unsigned slot = 0; slot <= last; ++slot) {
    if (group.slots[slot]) append(words, encode(*group.slots[slot], slot == last));
  }
  append(words, std::span(group.literals).first(group.literal_count()));
}

struct Extent {
  size_t first_word = 0;
  size_t words = 0;
};

Extent clause_extent(const CfInstruction& instruction) {
  if (const auto* alu = std::get_if<AluClause>(&instruction)) {
    return {alu->address * kCfWords, alu->size * kCfWords};
  }
  if (const auto* fetch = std::get_if<FetchClause>(&instruction)) {
    return {fetch->control.address * kCfWords, fetch->control.count * kFetchWords};
  }
  return {};
}

std::vector<u32> encode_clause(const CfInstruction& instruction, Isa isa) {
  std::vector<u32> words;
  if (const auto* alu = std::get_if<AluClause>(&instruction)) {
    for (const AluGroup& group : alu->groups) {
      check_slots(group, isa);
      append(words, group);
    }
  } else if (const auto* clause = std::get_if<FetchClause>(&instruction)) {
    for (const Fetch& fetch : clause->fetches) {
      std::visit([&](const auto& each) { append(words, encode(each)); }, fetch);
    }
  }
  return words;
}

}  // namespace

std::array<KcacheSet, kKcacheSets> Program::kcache_sets(size_t address) const {
  const auto& own = std::get<AluClause>(cf.at(address)).kcache;
  const auto* extension = address > 0 ? std::get_if<AluExtension>(&cf[address - 1]) : nullptr;
  if (extension == nullptr) return {own[0], own[1]};
  return {own[0], own[1], extension->kcache[0], extension->kcache[1]};
}

bool ends_program(const CfInstruction& instruction, Isa isa) {
  if (isa == Isa::Cayman) {
    const auto* control = std::get_if<Control>(&instruction);
    return control != nullptr && control->op == CfOp::End;
  }
  return std::visit(
      Overloaded{[](const Control& control) { return control.end_of_program; },
                 [](const FetchClause& clause) { return clause.control.end_of_program; },
                 [](const RatWrite& write) { return write.access.end_of_program; },
                 [](const ScratchWrite& write) { return write.access.end_of_program; },
                 [](const auto&) { return false; }},
      instruction);
}

void lay_out(Program& program) {
  auto next = static_cast<u32>(program.cf.size());
  for (CfInstruction& instruction : program.cf) {
    if (auto* alu = std::get_if<AluClause>(&instruction)) {
      alu->address = next;
      alu->size = 0;
      for (const AluGroup& group : alu->groups) alu->size += group.size();
      next += alu->size;
    } else if (auto* clause = std::get_if<FetchClause>(&instruction)) {
      clause->control.address = round_up(next, kFetchSlots);
      clause->control.count = static_cast<u8>(clause->fetches.size());
      next = clause->control.address + (clause->control.count * kFetchSlots);
    }
  }
}

std::vector<u32> encode(const Program& program) {
  std::vector<u32> words(size_in_words(program));
  auto cf_words = words.begin();
  for (const CfInstruction& instruction : program.cf) {
    std::visit([&](const auto& each) { cf_words = std::ranges::copy(encode(each), cf_words).out; },
               instruction);
    const std::vector<u32> clause = encode_clause(instruction, program.isa);
    const Extent extent = clause_extent(instruction);
    if (clause.size() != extent.words)
      throw std::invalid_argument("a clause has not been laid out");
    std::ranges::copy(clause, &words[extent.first_word]);
  }
  return words;
}

size_t size_in_words(const Program& program) {
  size_t words = program.cf.size() * kCfWords;
  for (const CfInstruction& instruction : program.cf) {
    const Extent extent = clause_extent(instruction);
    words = std::max(words, extent.first_word + extent.words);
  }
  return words;
}

}  // namespace r600cl::hw
