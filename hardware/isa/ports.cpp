#include "hardware/isa/ports.h"

#include <algorithm>

namespace r600cl::hw {
namespace {

using Cycles = std::array<u8, kMaxSources>;  // by operand
constexpr auto kVectorCycles =
    std::to_array<Cycles>({{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}});
constexpr auto kTransCycles = std::to_array<Cycles>({{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}});
constexpr unsigned kMaxTransConstants = 2;

constexpr unsigned swizzle_count(unsigned slot) {
  return slot == kTransSlot ? kTransCycles.size() : kVectorCycles.size();
}

// By cycle and channel: 0 if the port is free, and otherwise what port_key() gives.
using Ports = std::array<std::array<u16, kChannels>, kReadCycles>;

u16 port_key(const AluSource& source) { return 1 + source.sel + (source.rel ? kGprs : 0); }

bool is_constant(const AluSource& source) {
  const SourceKind kind = source.kind();
  return kind == SourceKind::Kcache || kind == SourceKind::Inline || kind == SourceKind::Literal;
}

// Takes the ports that one instruction needs under a swizzle, or says why it cannot.
std::optional<Rule> reserve(Ports& ports, const AluInstruction& alu, unsigned slot,
                            unsigned swizzle) {
  const auto sources = alu.sources();
  const bool trans = slot == kTransSlot;
  const unsigned constants = trans ? std::ranges::count_if(sources, is_constant) : 0;
  if (constants > kMaxTransConstants) return Rule::TransConstants;

  for (unsigned i = 0; i < sources.size(); ++i) {
    const AluSource& source = sources[i];
    const unsigned cycle = read_cycle(slot, swizzle, i);
    if (source.pops() && (trans || cycle != (source.is_queue_b() ? 1U : 0U))) return Rule::LdsPop;
    const bool is_gpr = source.sel < kGprs;
    if (cycle < constants && (is_gpr || source.sel >= sel::kPreviousVector) &&
        !is_constant(source)) {
      return Rule::TransConstants;
    }
    const bool shares_first_read = !trans && i == 1 && port_key(source) == port_key(sources[0]) &&
                                   source.chan == sources[0].chan;
    if (!is_gpr || shares_first_read) continue;
    u16& port = ports[cycle][source.chan];
    if (port != 0 && port != port_key(source)) return Rule::ReadPorts;
    port = port_key(source);
  }
  return std::nullopt;
}

// Most ALU groups that cannot be read fail this, which spares the search.
bool has_enough_ports(const AluGroup& group) {
  std::array<std::array<u16, kReadCycles>, kChannels> registers{};
  for (const auto& alu : group.slots) {
    if (!alu) continue;
    for (const AluSource& source : alu->sources()) {
      if (source.sel >= kGprs) continue;
      auto& of_channel = registers[source.chan];
      auto* place = std::ranges::find_if(
          of_channel, [&](u16 key) { return key == 0 || key == port_key(source); });
      if (place == of_channel.end()) return false;
      *place = port_key(source);
    }
  }
  return true;
}

// Gives swizzles to the slots below `end`. It starts from t, which has the least choice.
bool search(AluGroup& group, unsigned end, const Ports& ports) {
  while (end > 0 && !group.slots[end - 1]) --end;
  if (end == 0) return true;
  const unsigned slot = end - 1;
  AluInstruction& alu = *group.slots[slot];

  std::array<Ports, kVectorCycles.size()> tried;
  auto* tried_end = tried.begin();
  for (unsigned swizzle = 0; swizzle < (alu.is_lds() ? 1 : swizzle_count(slot)); ++swizzle) {
    Ports taken = ports;
    if (reserve(taken, alu, slot, swizzle)) continue;
    if (std::find(tried.begin(), tried_end, taken) != tried_end) continue;
    *tried_end++ = taken;
    if (search(group, slot, taken)) {
      alu.bank_swizzle = static_cast<u8>(swizzle);
      return true;
    }
    if (taken == ports) return false;  // no other swizzle can leave more ports free
  }
  return false;
}

}  // namespace

unsigned read_cycle(unsigned slot, unsigned bank_swizzle, unsigned operand) {
  return slot == kTransSlot ? kTransCycles[bank_swizzle][operand]
                            : kVectorCycles[bank_swizzle][operand];
}

bool fits_constant_ports(const AluGroup& group) {
  std::array<unsigned, 2> halves{};
  for (const auto& alu : group.slots) {
    if (!alu) continue;
    for (const AluSource& source : alu->sources()) {
      if (source.kind() != SourceKind::Kcache) continue;
      const unsigned half = (source.sel * 2) + (source.chan / 2);
      auto* place =
          std::ranges::find_if(halves, [&](unsigned read) { return read == 0 || read == half; });
      if (place == halves.end()) return false;
      *place = half;
    }
  }
  return true;
}

std::optional<Rule> check_bank_swizzles(const AluGroup& group) {
  Ports ports{};
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    const auto& alu = group.slots[slot];
    if (!alu) continue;
    if (alu->bank_swizzle >= swizzle_count(slot)) return Rule::BankSwizzle;
    if (const auto broken = reserve(ports, *alu, slot, alu->bank_swizzle)) return broken;
  }
  return std::nullopt;
}

bool assign_bank_swizzles(AluGroup& group) {
  return has_enough_ports(group) && search(group, kSlots, Ports{});
}

}  // namespace r600cl::hw
