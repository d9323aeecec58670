// Instructions as the hardware sees them: their sources, and the slots that they fill.
#pragma once

#include <array>
#include <optional>

#include "compiler/backend/machine/code/code.h"
#include "hardware/isa/control.h"

namespace r600cl::backend::machine {

// The index of `item`, which is appended if it is new. Empty if the list has no room for it.
template <size_t N>
std::optional<u32> find_or_add(ir::ShortList<u32, N>& list, u32 item) {
  const auto index = static_cast<u32>(std::ranges::find(list, item) - list.begin());
  if (index == N) return std::nullopt;
  if (index == list.size()) list.push_back(item);
  return index;
}

// The constant cache of one ALU clause. It can lock two pages of constants, each of them a kcache
// set's two lines.
class KcacheLocks {
 public:
  static constexpr u32 kDwords = hw::kKcacheSetConstants * hw::kChannels;

  // The operand that reads this dword, unless two other pages are locked.
  std::optional<hw::AluSource> lock(u32 dword);
  std::array<hw::KcacheSet, 2> sets() const { return sets_; }

 private:
  std::array<hw::KcacheSet, 2> sets_{};
};

// Where each operand that is a value lies.
using OperandLocations = std::array<Location, hw::kMaxOperandDwords>;

template <typename Locate>
OperandLocations locations_of(const Operands& operands, const Locate& locate) {
  OperandLocations locations;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_value()) locations[i] = locate(operands[i].value());
  }
  return locations;
}

// An instruction before it is spread over its slots.
struct Translated {
  hw::AluInstruction alu;  // without sources or destination
  std::array<hw::AluSource, hw::kMaxOperandDwords> sources{};
  std::array<std::optional<hw::AluDestination>, hw::kMaxResultDwords> destinations{};
};

// Turns operands into sources for one ALU group.
struct Sources {
  KcacheLocks kcache;
  ir::ShortList<u32, hw::kMaxLiterals> literals{};

  // Without its destinations. Empty if the ALU group has no room for its literals or the clause for
  // its constants; this object is then spoilt.
  std::optional<Translated> translate(const Instruction& instruction,
                                      const OperandLocations& registers);
};

// Masks of slots. A vector slot writes its own channel, so the first is also that of all channels.
inline constexpr u32 kVectorSlots = (1U << hw::kChannels) - 1;
inline constexpr u32 kAllSlots = (1U << hw::kSlots) - 1;

// Puts an instruction that stands in `slot` into all the slots that it fills.
void place(hw::AluGroup& group, const Translated& instruction, hw::Isa isa, u32 slot);

}  // namespace r600cl::backend::machine
