#include "hardware/isa/places.h"

namespace r600cl::hw {
namespace {

void add_clause(std::vector<InstructionPlace>& places, u32 cf, const AluClause& clause) {
  u32 start = clause.address;
  for (u32 item = 0; item < clause.groups.size(); ++item) {
    const AluGroup& group = clause.groups[item];
    for (u32 slot = 0, address = start; slot < kSlots; ++slot) {
      if (group.slots[slot]) places.push_back({address, cf, item, slot});
      if (group.slots[slot] || group.filler_slot() == slot) ++address;
    }
    start += group.size();
  }
}

void add_clause(std::vector<InstructionPlace>& places, u32 cf, const FetchClause& clause) {
  for (u32 item = 0; item < clause.fetches.size(); ++item) {
    places.push_back({clause.control.address + item * kFetchSlots, cf, item});
  }
}

}  // namespace

std::vector<InstructionPlace> places_of(const Program& program) {
  std::vector<InstructionPlace> places;
  for (u32 cf = 0; cf < program.cf.size(); ++cf) {
    places.push_back({cf, cf});
    if (const auto* alu = std::get_if<AluClause>(&program.cf[cf])) add_clause(places, cf, *alu);
    if (const auto* fetches = std::get_if<FetchClause>(&program.cf[cf])) {
      add_clause(places, cf, *fetches);
    }
  }
  return places;
}

}  // namespace r600cl::hw
