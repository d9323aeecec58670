// Gives both ends of a copy one home, and removes the copy.
//
// Two virtual registers are merged only if no channel would then have to hold different bits at
// once. Values that are copies of one original may overlap. Inner loops have the first choice.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "compiler/backend/machine/analysis.h"
#include "compiler/backend/machine/passes.h"

namespace r600cl::backend::machine {
namespace {

constexpr i32 kHighPressure = 40;
constexpr u32 kLongLife = 48;

// What one channel of a virtual register holds, and when.
class Contents {
 public:
  size_t size() const { return stays_.size(); }

  bool conflicts_with(const Contents& other) const {
    if (other.size() > size()) return other.conflicts_with(*this);
    for (const auto& [start, stay] : other.stays_) {
      for (auto it = first_ending_after(start); it != stays_.end() && it->first < stay.end; ++it) {
        if (it->second.original != stay.original) return true;
      }
    }
    return false;
  }

  void add(Segment segment, u32 original) {
    auto it = first_ending_after(segment.start);
    for (; it != stays_.end() && it->first < segment.end; it = stays_.erase(it)) {
      segment = {std::min(segment.start, it->first), std::max(segment.end, it->second.end)};
    }
    stays_.emplace_hint(it, segment.start, Stay{segment.end, original});
  }

  void absorb(Contents& other) {
    if (other.size() > size()) std::swap(stays_, other.stays_);
    for (const auto& [start, stay] : other.stays_) add({start, stay.end}, stay.original);
    other.stays_.clear();
  }

 private:
  struct Stay {
    u32 end = 0;
    u32 original = 0;
  };
  using Stays = std::map<u32, Stay>;  // by start; they do not overlap

  Stays::const_iterator first_ending_after(u32 position) const {
    const auto it = stays_.upper_bound(position);
    return it != stays_.begin() && std::prev(it)->second.end > position ? std::prev(it) : it;
  }

  Stays stays_;
};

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
    std::vector<u32> copies;
    for (u32 position = 0; position < code_.size(); ++position) {
      const Instruction& copy = code_[position];
      if (!copy.is_copy()) continue;
      copies.push_back(position);
      originals[copy.results[0].id] = originals[copy.operands[0].bits];
      registers_[code_.home(copy.results[0]).reg];
      registers_[code_.home(copy.operands[0].value()).reg];
    }
    for (u32 id = 0; id < code_.value_count(); ++id) {
      const auto found = registers_.find(code_.homes[id].reg);
      if (found == registers_.end()) continue;
      for (const Segment segment : liveness_.segments({id})) {
        found->second[code_.homes[id].channel].add(segment, originals[id]);
      }
    }

    std::ranges::stable_sort(copies, {}, [&](u32 position) { return rank(position); });
    for (const u32 position : copies) {
      if (crowds_x(position)) continue;
      merge(current(code_.home(code_[position].results[0])),
            current(code_.home(code_[position].operands[0].value())));
    }
    for (Home& home : code_.homes) home = current(home);
    remove_copies();
  }

 private:
  // A store of one dword wants both its operands in x. Where registers are scarce, values that
  // spent long lives there would fill that channel and leave the others empty.
  bool crowds_x(u32 position) {
    const Home wanted = code_.home(code_[position].results[0]);
    const Value source = code_[position].operands[0].value();
    return wanted.channel == 0 && registers_[wanted.reg][1].size() == 0 &&
           code_.home(source).channel == kAnyChannel && pressure_[position] > kHighPressure &&
           liveness_.end(source) - liveness_.uses.definition(source) > kLongLife;
  }

  // Copies out of variables go first: one that stayed would delay all that reads it.
  std::pair<i32, u32> rank(u32 position) const {
    const Instruction& copy = code_[position];
    const std::span<const u32> users = liveness_.uses.of(copy.results[0]);
    u32 urgency = 3;
    if (!users.empty() && code_[users[0]].kind == Kind::Give) urgency = 1;
    if (code_.home(copy.results[0]).channel != kAnyChannel) urgency = 2;
    if (code_[liveness_.uses.definition(copy.operands[0].value())].kind == Kind::Take) urgency = 0;
    return {-static_cast<i32>(liveness_.structure.loop_depth_at(position)), urgency};
  }

  Home current(Home home) {
    const auto step = [&](Home from) {
      const Home to = merged_[from.reg];
      return Home{to.reg, from.channel == kAnyChannel ? to.channel : from.channel};
    };
    while (merged_[home.reg].reg != home.reg) {
      merged_[home.reg] = step(merged_[home.reg]);  // halves the path
      home = step(home);
    }
    return home;
  }

  void merge(Home kept, Home gone) {
    if (kept.reg == gone.reg) return;
    if (kept.channel == kAnyChannel || gone.reg < kInputRegisters) std::swap(kept, gone);
    if (gone.reg < kInputRegisters) return;
    Channels& into = registers_[kept.reg];
    Channels& from = registers_[gone.reg];
    if (gone.channel == kAnyChannel) {
      if (into[kept.channel].conflicts_with(from[kAnyChannel])) return;
      into[kept.channel].absorb(from[kAnyChannel]);
      merged_[gone.reg] = kept;
      return;
    }
    if (kept.channel != gone.channel) return;
    for (u32 channel = 0; channel < hw::kChannels; ++channel) {
      if (into[channel].conflicts_with(from[channel])) return;
    }
    for (u32 channel = 0; channel < hw::kChannels; ++channel) into[channel].absorb(from[channel]);
    merged_[gone.reg] = {.reg = kept.reg};
  }

  // The MOV before this one that left the same bits in its home, on every way here.
  const Instruction* repeated(u32 position) {
    const Structure& structure = liveness_.structure;
    const Instruction& move = code_[position];
    u32 earlier = kNone;
    for (const Value result : move.results) {
      const Home home = code_.home(result);
      const auto [writer, is_first] = writers_.try_emplace(home.reg * 8 + home.channel, position);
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
      if (instruction.is_copy() &&
          code_.home(instruction.results[0]) == code_.home(instruction.operands[0].value())) {
        names[instruction.results[0].id] = instruction.operands[0].bits;
        removed[position] = true;
      } else if (const Instruction* earlier = repeated(position)) {
        names[instruction.results[0].id] = names[earlier->results[0].id];
        removed[position] = true;
      }
    }
    code_.edit({}, removed);
  }

  using Channels = std::array<Contents, kAnyChannel + 1>;

  Code& code_;
  const Liveness liveness_;
  const std::vector<i32> pressure_;
  std::unordered_map<u32, Channels> registers_;  // those that a copy touches
  std::unordered_map<u32, u32> writers_;         // the last position to write each home
  std::vector<Home> merged_;                     // by register: what it has become
};

}  // namespace

void coalesce(Code& code) { Coalescer(code).run(); }

}  // namespace r600cl::backend::machine
