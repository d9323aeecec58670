// Aggressive copy coalescing: gives both ends of a copy one location, and removes the copy.
//
//   a = x + y; v.x = a; store v.x   =>   v.x = x + y; store v.x
//
// Two virtual registers are merged only if their live ranges do not interfere in any channel.
// Interference is by value, after Boissinot et al.: copies of one original may overlap. Inner loops
// have the first choice.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "compiler/backend/machine/code/liveness.h"
#include "compiler/backend/machine/passes.h"

namespace r600cl::backend::machine {
namespace {

constexpr i32 kHighPressure = 40;
constexpr u32 kLongLife = 48;

// What one channel of a virtual register holds, and when.
class ChannelOccupants {
 public:
  size_t size() const { return ranges_.size(); }
  // From the start of the first live range to the end of the last.
  u32 extent() const {
    return ranges_.empty() ? 0 : ranges_.rbegin()->second.end - ranges_.begin()->first;
  }

  bool interferes_with(const ChannelOccupants& other) const {
    if (other.size() > size()) return other.interferes_with(*this);
    for (const auto& [start, range] : other.ranges_) {
      for (auto it = first_ending_after(start); it != ranges_.end() && it->first < range.end;
           ++it) {
        if (it->second.original != range.original) return true;
      }
    }
    return false;
  }

  void add(Segment segment, u32 original) {
    auto it = first_ending_after(segment.start);
    for (; it != ranges_.end() && it->first < segment.end; it = ranges_.erase(it)) {
      segment = {std::min(segment.start, it->first), std::max(segment.end, it->second.end)};
    }
    ranges_.emplace_hint(it, segment.start, LiveRange{segment.end, original});
  }

  void absorb(ChannelOccupants& other) {
    if (other.size() > size()) std::swap(ranges_, other.ranges_);
    for (const auto& [start, range] : other.ranges_) add({start, range.end}, range.original);
    other.ranges_.clear();
  }

 private:
  struct LiveRange {
    u32 end = 0;
    u32 original = 0;
  };
  using LiveRanges = std::map<u32, LiveRange>;  // by start; they do not overlap

  LiveRanges::const_iterator first_ending_after(u32 position) const {
    const auto it = ranges_.upper_bound(position);
    return it != ranges_.begin() && std::prev(it)->second.end > position ? std::prev(it) : it;
  }

  LiveRanges ranges_;
};

using Rank = std::pair<i32, u32>;

class Coalescer {
 public:
  explicit Coalescer(Code& code)
      : code_(code),
        liveness_(code),
        pressure_(liveness_.pressure()),
        merged_(code.register_count()) {
    for (u32 reg = 0; reg < merged_.size(); ++reg) merged_[reg].reg = reg;
  }

  void run() {
    std::vector<u32> originals(code_.value_count());
    std::iota(originals.begin(), originals.end(), 0);
    std::vector<std::pair<Rank, u32>> copies;  // with their positions
    for (u32 position = 0; position < code_.size(); ++position) {
      const Instruction& copy = code_[position];
      if (!copy.is_copy()) continue;
      copies.emplace_back(rank(position), position);
      originals[copy.results[0].id] = originals[copy.operands[0].bits];
      registers_[code_.location(copy.results[0]).reg];
      registers_[code_.location(copy.operands[0].value()).reg];
    }
    for (u32 id = 0; id < code_.value_count(); ++id) {
      const auto found = registers_.find(code_.locations[id].reg);
      if (found == registers_.end()) continue;
      for (const Segment segment : liveness_.segments({id})) {
        found->second[code_.locations[id].channel].add(segment, originals[id]);
      }
    }

    std::ranges::sort(copies);
    for (const auto& [_, position] : copies) {
      if (crowds_x(position) || copies_queue_b(position)) continue;
      merge(current(code_.location(code_[position].results[0])),
            current(code_.location(code_[position].operands[0].value())));
    }
    for (Location& location : code_.locations) location = current(location);
    remove_copies();
  }

 private:
  // A store of one dword wants both its operands in x. Where registers are scarce, long live ranges
  // there would fill that channel and leave the others empty.
  bool crowds_x(u32 position) {
    if (code_.spills == 0 && pressure_[position] <= kHighPressure) return false;
    Location bound = current(code_.location(code_[position].results[0]));
    Location free = current(code_.location(code_[position].operands[0].value()));
    if (bound.channel == kAnyChannel) std::swap(bound, free);
    return bound.channel == 0 && registers_[bound.reg][1].size() == 0 &&
           free.channel == kAnyChannel && registers_[free.reg][kAnyChannel].extent() > kLongLife;
  }

  // The results of a paired LDS read are written by one ALU group, so one of them must stay free to
  // take any channel.
  bool copies_queue_b(u32 position) const {
    const Value source = code_[position].operands[0].value();
    const Instruction& definition = code_[liveness_.uses.definition(source)];
    return definition.kind == Kind::Lds && source != definition.results[0];
  }

  // Copies out of variables go first: one that stayed would delay all that reads it.
  Rank rank(u32 position) const {
    const Instruction& copy = code_[position];
    const std::span<const u32> users = liveness_.uses.of(copy.results[0]);
    u32 urgency = 3;
    if (!users.empty() && code_[users[0]].kind == Kind::PhiSource) urgency = 1;
    if (code_.location(copy.results[0]).channel != kAnyChannel) urgency = 2;
    if (code_[liveness_.uses.definition(copy.operands[0].value())].kind == Kind::PhiResult)
      urgency = 0;
    return {-static_cast<i32>(liveness_.structure.loop_depth_at(position)), urgency};
  }

  Location current(Location location) {
    const auto step = [&](Location from) {
      const Location to = merged_[from.reg];
      return Location{to.reg, from.channel == kAnyChannel ? to.channel : from.channel};
    };
    while (merged_[location.reg].reg != location.reg) {
      merged_[location.reg] = step(merged_[location.reg]);  // halves the path
      location = step(location);
    }
    return location;
  }

  void merge(Location kept, Location gone) {
    if (kept.reg == gone.reg) return;
    if (kept.channel == kAnyChannel || gone.reg < kInputRegisters) std::swap(kept, gone);
    if (gone.reg < kInputRegisters) return;
    Channels& into = registers_[kept.reg];
    Channels& from = registers_[gone.reg];
    if (gone.channel == kAnyChannel) {
      if (into[kept.channel].interferes_with(from[kAnyChannel])) return;
      into[kept.channel].absorb(from[kAnyChannel]);
      merged_[gone.reg] = kept;
      return;
    }
    if (kept.channel != gone.channel) return;
    for (u32 channel = 0; channel < hw::kChannels; ++channel) {
      if (into[channel].interferes_with(from[channel])) return;
    }
    for (u32 channel = 0; channel < hw::kChannels; ++channel) into[channel].absorb(from[channel]);
    merged_[gone.reg] = {.reg = kept.reg};
  }

  // The MOV before this one that left the same bits in its location, on every way here.
  const Instruction* repeated(u32 position) {
    const Structure& structure = liveness_.structure;
    const Instruction& move = code_[position];
    u32 earlier = kNone;
    for (const Value result : move.results) {
      const auto [writer, is_first] =
          writers_.try_emplace(code_.location(result).index(), position);
      if (!is_first) earlier = std::exchange(writer->second, position);
    }
    if (earlier == kNone || move.kind != Kind::Alu || move.op() != hw::AluOp::Mov ||
        code_[earlier].operation != move.operation || code_[earlier].operands != move.operands ||
        structure[structure.region_at(earlier)].end < position ||
        structure.loop_depth_at(earlier) != structure.loop_depth_at(position)) {
      return nullptr;
    }
    return &code_[earlier];
  }

  void remove_copies() {
    std::vector<u32> names(code_.value_count());
    std::iota(names.begin(), names.end(), 0);
    std::vector<bool> removed(code_.size());
    for (u32 position = 0; position < code_.size(); ++position) {
      Instruction& instruction = code_.instructions[position];
      for (Operand& operand : instruction.operands) {
        if (operand.is_value()) operand.bits = names[operand.bits];
      }
      if (instruction.is_copy() && code_.location(instruction.results[0]) ==
                                       code_.location(instruction.operands[0].value())) {
        names[instruction.results[0].id] = instruction.operands[0].bits;
        removed[position] = true;
      } else if (const Instruction* earlier = repeated(position)) {
        names[instruction.results[0].id] = names[earlier->results[0].id];
        removed[position] = true;
      }
    }
    code_.edit({}, removed);
  }

  using Channels = std::array<ChannelOccupants, kAnyChannel + 1>;

  Code& code_;
  const Liveness liveness_;
  const std::vector<i32> pressure_;
  std::unordered_map<u32, Channels> registers_;  // those that a copy touches
  std::unordered_map<u32, u32> writers_;         // the last position to write each location
  std::vector<Location> merged_;                 // by register: what it has become
};

}  // namespace

void coalesce(Code& code) { Coalescer(code).run(); }

}  // namespace r600cl::backend::machine
