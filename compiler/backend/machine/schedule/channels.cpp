#include "compiler/backend/machine/schedule/channels.h"

#include <algorithm>

namespace r600cl::backend::machine {
namespace {

constexpr size_t kUsersConsidered = 6;
constexpr i32 kLoadCost = 2;
constexpr i32 kNeighbourCost = 1;
// A variable's channel is also the slot of every instruction that writes it.
constexpr i32 kVariableCost = 8;
constexpr i32 kCrowdingCost = 64;

}  // namespace

Channels::Channels(Code& code, const Liveness& liveness, const std::vector<bool>& shares_location)
    : code_(code),
      liveness_(liveness),
      shares_location_(shares_location),
      by_register_(code.register_count(), kAnyChannel) {}

u8 Channels::of(Value value) const {
  const Location location = code_.location(value);
  return location.channel == kAnyChannel ? by_register_[location.reg] : location.channel;
}

u8 Channels::choose(Value value, u32 allowed) const {
  std::array<i32, kAnyChannel + 1> costs{1};  // stores and local memory need x
  for (u32 channel = 0; channel < hw::kChannels; ++channel) {
    costs[channel] += kLoadCost * live_[channel];
    if (shares_location_[value.id]) costs[channel] += kVariableCost * live_variables_[channel];
  }
  const std::span<const u32> users = liveness_.uses.of(value);
  for (const u32 user : users.first(std::min(users.size(), kUsersConsidered))) {
    if (!code_[user].in_alu_group()) continue;
    std::array<u32, kAnyChannel + 1> neighbours{};
    for_each_read(code_[user], [&](Value neighbour) {
      costs[of(neighbour)] +=
          ++neighbours[of(neighbour)] == hw::kReadCycles && code_[user].is_wide() ? kCrowdingCost
                                                                                  : kNeighbourCost;
    });
  }
  u8 best = kAnyChannel;
  for (u8 channel = 0; channel < hw::kChannels; ++channel) {
    if ((allowed >> channel & 1) != 0 && (best == kAnyChannel || costs[channel] < costs[best])) {
      best = channel;
    }
  }
  return best;
}

std::optional<u32> Channels::crowded_operand(const Instruction& instruction) const {
  std::array<u32, hw::kChannels> reads{};
  for (u32 i = 0; i < instruction.operands.size(); ++i) {
    const Operand operand = instruction.operands[i];
    if (operand.is_value() && ++reads.at(of(operand.value())) > hw::kReadCycles) return i;
  }
  return std::nullopt;
}

u32 Channels::importance(Value value) const {
  return shares_location_[value.id] ? kNone : liveness_.end(value);
}

void Channels::define(Value value, u8 channel) {
  by_register_[code_.location(value).reg] = channel;
  code_.location(value).channel = channel;
  ++live_[channel];
  if (shares_location_[value.id]) ++live_variables_[channel];
}

void Channels::release(Value value) {
  --live_[of(value)];
  if (shares_location_[value.id]) --live_variables_[of(value)];
}

}  // namespace r600cl::backend::machine
