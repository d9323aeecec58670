// Gives each virtual register a real one. Channels are already chosen, so this packs lifetimes.
//
// Two homes share a real channel only if they are never needed at once; a group reads before it
// writes. What is born and dies within one ALU clause prefers the clause temporaries, which cost no
// wavefronts. A result that only PV or PS passes on gets no register, where its write can be
// masked.
#include <algorithm>
#include <bit>

#include "compiler/backend/machine/analysis.h"
#include "compiler/backend/machine/passes.h"

namespace r600cl::backend::machine {
namespace {

using Mask = unsigned __int128;  // of registers

constexpr Mask below(u32 reg) { return (Mask{1} << reg) - 1; }
constexpr Mask kTemporaries = ~below(hw::kFirstClauseTemporary);

u32 lowest(Mask mask) {
  const auto low = static_cast<u64>(mask);
  return low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<u64>(mask >> 64));
}

class Allocator {
 public:
  explicit Allocator(Code& code) : code_(code), liveness_(code), registers_(code.register_count()) {
    number_times();
    Lists<Stay>::Entries stays;
    for (u32 position = 0; position < code.size(); ++position) {
      for (const Value result : code[position].results) note(result, position, stays);
    }
    stays_ = {code.register_count(), stays};
    find_rivals();
  }

  bool run(u32 max_gprs) {
    std::vector<u32> order;
    for (u32 reg = kInputRegisters; reg < registers_.size(); ++reg) {
      if (!stays_[reg].empty()) order.push_back(reg);
    }
    // Plain intervals pack best from left to right, and the others from long to short.
    std::ranges::stable_sort(order, {}, [&](u32 reg) {
      const Register& info = registers_[reg];
      return std::pair(info.is_local ? 2 : (stays_[reg].size() == 1 ? 1 : 0), info.start);
    });
    Packing best = pack(order, max_gprs);
    if (best.gprs > kInputRegisters) {
      std::ranges::stable_sort(order, std::greater{}, [&](u32 reg) {
        const Register& info = registers_[reg];
        return std::tuple(!info.is_local, std::popcount(info.channels),
                          info.is_local ? 0 : info.length);
      });
      Packing other = pack(order, max_gprs);
      if (other.cost() < best.cost()) best = std::move(other);
    }
    if (best.gprs == kNone) return false;
    for (Home& home : code_.homes) home.reg = best.places[home.reg];
    for (const Value value : unwritten_) code_.home(value).reg = kNone;
    code_.gprs = best.gprs;
    return true;
  }

 private:
  struct Stay {
    Segment times;
    u8 channel = 0;
  };
  struct Register {
    u32 start = kNone;
    u32 length = 0;
    u32 channels = 0;
    u32 clause = kNone;
    bool is_local = true;
  };
  struct Packing {
    u32 gprs = kNone;
    std::vector<u32> places;
    u32 splits = 0;  // of fetch clauses, by rivals that had to share a register

    std::tuple<bool, u32, u32> cost() const { return std::tuple(gprs == kNone, splits, gprs); }
  };

  // A group is one moment. Only what stands in groups has a clause.
  void number_times() {
    u32 time = 0;
    u32 clause = 0;
    for (const Instruction& instruction : code_.instructions) {
      if (!instruction.in_group() || instruction.starts != Starts::Nothing) ++time;
      if (instruction.starts == Starts::Clause) ++clause;
      times_.push_back(time);
      clauses_.push_back(instruction.in_group() ? clause : kNone);
    }
    times_.push_back(time + 1);
  }

  void note(Value value, u32 position, Lists<Stay>::Entries& stays) {
    const Instruction& instruction = code_[position];
    const std::span<const u32> uses = liveness_.uses.of(value);
    if (uses.empty() &&
        (!instruction.in_group() || hw::info(instruction.op()).form == hw::AluForm::Op2)) {
      unwritten_.push_back(value);
      return;
    }
    const Home home = code_.home(value);
    Register& info = registers_[home.reg];
    if (info.start == kNone) info.clause = clauses_[position];
    info.is_local &=
        info.clause != kNone && clauses_[position] == info.clause &&
        std::ranges::all_of(uses, [&](u32 use) { return clauses_[use] == info.clause; });
    info.start = std::min(info.start, times_[position]);
    info.channels |= 1U << home.channel;
    for (const Segment segment : liveness_.segments(value)) {
      const u32 start = times_[segment.start];
      const u32 end = std::max(times_[segment.end], start + 1);
      info.length += end - start;
      stays.push_back({home.reg, {{start, end}, home.channel}});
    }
  }

  // A fetch that writes any channel of a later one's address register splits their clause.
  void find_rivals() {
    Lists<u32>::Entries pairs;
    for (u32 later = 0; later < code_.size(); ++later) {
      if (code_[later].kind != Kind::Fetch) continue;
      for_each_read(code_[later], [&](Value address) {
        for (u32 earlier = later - 1;
             code_[earlier].kind == Kind::Fetch && later - earlier < hw::kMaxFetchClauseLength;
             --earlier) {
          for (const Value result : code_[earlier].results) {
            pairs.emplace_back(code_.home(result).reg, code_.home(address).reg);
            pairs.emplace_back(code_.home(address).reg, code_.home(result).reg);
          }
        }
      });
    }
    rivals_ = {code_.register_count(), pairs};
  }

  Packing pack(std::span<const u32> order, u32 max_gprs) const {
    std::array<std::vector<Mask>, hw::kChannels> taken;  // by time
    taken.fill(std::vector<Mask>(times_.back() + 1));
    Packing packing{kInputRegisters, std::vector<u32>(registers_.size(), kNone)};
    const auto put = [&](u32 reg, u32 place) {
      packing.places[reg] = place;
      if (place < hw::kFirstClauseTemporary) packing.gprs = std::max(packing.gprs, place + 1);
      for (const auto& [times, channel] : stays_[reg]) {
        for (u32 time = times.start; time < times.end; ++time) {
          taken[channel][time] |= Mask{1} << place;
        }
      }
    };
    for (u32 reg = 0; reg < kInputRegisters; ++reg) put(reg, reg);
    for (const u32 reg : order) {
      Mask free = below(max_gprs) | (registers_[reg].is_local ? kTemporaries : 0);
      for (const auto& [times, channel] : stays_[reg]) {
        for (u32 time = times.start; time < times.end; ++time) free &= ~taken[channel][time];
      }
      if (free == 0) return {};
      Mask best = free;
      for (const u32 rival : rivals_[reg]) {
        if (packing.places[rival] != kNone) best &= ~(Mask{1} << packing.places[rival]);
      }
      if ((best & kTemporaries) != 0) best &= kTemporaries;
      packing.splits += best == 0 ? 1 : 0;
      put(reg, lowest(best != 0 ? best : free));
    }
    return packing;
  }

  Code& code_;
  const Liveness liveness_;
  std::vector<u32> times_;    // by position
  std::vector<u32> clauses_;  // likewise
  std::vector<Register> registers_;
  Lists<Stay> stays_;  // by register
  Lists<u32> rivals_;  // likewise
  std::vector<Value> unwritten_;
};

}  // namespace

bool allocate(Code& code, u32 max_gprs) { return Allocator(code).run(max_gprs); }

}  // namespace r600cl::backend::machine
