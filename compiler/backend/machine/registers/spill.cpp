// Spilling by Belady's MIN, after Braun and Hack: keeps values in private memory where more are
// live than the budget allows.
//
//   a = ...                       a = ...; store slot, a
//   (too many live values)   =>   (one fewer)
//   use(a)                        a' = load slot; use(a')
//
// Walking forwards, it evicts the value whose next use is furthest away. A value is stored once, in
// the block that defines it, so its slot is valid wherever it is visible; a reload gives it a new
// name until the end of that region. A loop cannot evict what an earlier part of it has read, so it
// settles on entry which outer values stay. Where a marker has too many variables, some live in
// memory: the copies into them become stores.
#include <algorithm>
#include <set>

#include "compiler/backend/machine/code/liveness.h"
#include "compiler/backend/machine/passes.h"
#include "compiler/backend/machine/registers/spill_memory.h"

namespace r600cl::backend::machine {
namespace {

// Enough for any one instruction's operands and results.
constexpr i32 kWorkingRoom = kLeastSpillBudget;
// A reload waits for memory, so it brings what the next few instructions need as well.
constexpr u32 kLookAhead = 48;
constexpr u32 kMaxReloadsTogether = 12;
// A store ends a clause, so one value in this many is evicted along with it.
constexpr i32 kEvictionShare = 24;

class Spiller {
 public:
  Spiller(Code& code, u32 budget)
      : code_(code),
        liveness_(code),
        structure_(liveness_.structure),
        pressure_(liveness_.pressure()),
        budget_(static_cast<i32>(budget)),
        states_(code.value_count()),
        variables_(code.register_count()),
        removed_(code.size()) {}

  void run() {
    place_variables();
    for (position_ = 0; position_ < code_.size(); ++position_) {
      Instruction& instruction = code_.instructions[position_];
      if (starts_loop_entry()) enter_loop();
      if (instruction.is_control()) {
        control(instruction);
      } else if (!in_memory(instruction)) {
        read_operands(instruction);
        const i32 results = ordinary_results(instruction);
        if (room() < results) make_room(results + budget_ / kEvictionShare, position_ + kLookAhead);
        make_room(results);
      }
      if (!removed_[position_]) define_results(instruction);
    }
    memory_.insert(code_, removed_);
  }

 private:
  struct State {
    Value name;            // while it is resident
    u32 next_use = kNone;  // likewise
    u32 slot = kNone;
    u32 arrival = 0;  // the position from which it first stood in a register
    bool resident = false;
    bool pinned = false;
    bool is_variable = false;
  };
  struct Variable {
    bool in_memory = false;
    u32 slot = kNone;
    u32 last_write = 0;
  };
  struct Scope {
    std::vector<Value> reloaded;
    std::vector<Value> pinned;
  };

  static std::optional<Value> variable_value(const Instruction& instruction) {
    if (instruction.kind == Kind::PhiSource) return instruction.operands[0].value();
    if (instruction.kind == Kind::PhiResult) return instruction.results[0];
    return std::nullopt;
  }
  Variable& variable(Value value) { return variables_[code_.location(value).reg]; }
  bool is_in_memory(Value value) {
    return states_[value.id].is_variable && variable(value).in_memory;
  }

  void place_variables() {
    i32 in_registers = 0;
    for (u32 position = 0; position < code_.size(); ++position) {
      if (!code_[position].is_control()) in_registers = 0;
      const std::optional<Value> value = variable_value(code_[position]);
      if (!value) continue;
      if (code_[position].kind == Kind::PhiResult && code_[position - 1].kind != Kind::PhiResult) {
        in_registers = 0;
      }
      states_[value->id].is_variable = true;
      Variable& of_value = variable(*value);
      if (code_[position].kind == Kind::PhiSource) {
        of_value.last_write = std::max(of_value.last_write, liveness_.uses.definition(*value));
      }
      if (!of_value.in_memory && ++in_registers > budget_ - kWorkingRoom) of_value.in_memory = true;
    }
    held_.resize(code_.size() + 1);
    for (u32 id = 0; id < states_.size(); ++id) {
      if (!states_[id].is_variable || is_in_memory({id})) continue;
      for (const Segment segment : liveness_.segments({id})) {
        ++held_[segment.start];
        --held_[segment.end];
      }
    }
    std::partial_sum(held_.begin(), held_.end(), held_.begin());
  }

  u32 slot_of_variable(Value value) {
    u32& slot = variable(value).slot;
    if (slot == kNone) slot = memory_.new_slot(position_);
    memory_.keep(slot, position_);
    return slot;
  }

  u32 use_from(Value value, u32 position) const {
    const std::span<const u32> uses = liveness_.uses.of(value);
    const auto found = std::ranges::lower_bound(uses, position);
    return found == uses.end() ? kNone : *found;
  }

  void leave_registers(Value value) {
    State& state = states_[value.id];
    evictable_.erase({state.next_use, value.id});
    state.resident = false;
  }

  // Files a resident value under its first use from `position` on, or forgets it.
  void expect(Value value, u32 position) {
    State& state = states_[value.id];
    if (state.pinned) return;
    leave_registers(value);
    state.next_use = use_from(value, position);
    state.resident = state.next_use != kNone;
    if (state.resident) evictable_.insert({state.next_use, value.id});
  }

  void evict(Value value) {
    State& state = states_[value.id];
    leave_registers(value);
    if (state.slot != kNone) return;
    // As late as its block allows, so that clauses and the schedule stay whole.
    u32 before = position_;
    if (structure_.block_at(state.arrival) != structure_.block_at(position_) ||
        code_[position_].is_control()) {
      before = state.arrival;
      while (code_[before].kind == Kind::Fetch && code_[before - 1].kind == Kind::Fetch) ++before;
    }
    state.slot = memory_.new_slot(before);
    memory_.keep(state.slot, liveness_.end(value));
    memory_.evict(before, state.slot, state.name);
  }

  i32 room() const {
    return budget_ - held_[position_] - pinned_count_ - static_cast<i32>(evictable_.size());
  }

  // Evicts nothing that is needed at or before `needed_until`.
  bool make_room(i32 count, u32 needed_until = 0) {
    while (room() < count && !evictable_.empty() &&
           evictable_.rbegin()->first > std::max(position_, needed_until)) {
      evict({evictable_.rbegin()->second});
    }
    return room() >= count;
  }

  bool needs_reload(Value value) const {
    return !states_[value.id].resident && states_[value.id].slot != kNone;
  }

  void reload(Value value) {
    State& state = states_[value.id];
    state.name = code_.new_value();
    memory_.load(position_, state.slot, state.name);
    scopes_.back().reloaded.push_back(value);
    expect(value, position_);
  }

  void read_operands(Instruction& instruction) {
    bool reloads = false;
    for_each_read(instruction, [&](Value value) { reloads |= needs_reload(value); });
    if (reloads) reload_ahead();
    const Operands operands = instruction.operands;
    for (Operand& operand : instruction.operands) {
      if (operand.is_value() && !states_[operand.bits].is_variable) {
        operand.read(states_[operand.bits].name);
      }
    }
    for (const Operand operand : operands) {
      if (operand.is_value() && !states_[operand.bits].is_variable) {
        expect(operand.value(), position_ + 1);
      }
    }
  }

  void reload_ahead() {
    const u32 most = std::min(kMaxReloadsTogether, static_cast<u32>(budget_) / 6);
    u32 count = 0;
    for (u32 at = position_; at < std::min(position_ + kLookAhead, code_.size()) &&
                             !code_[at].is_control() && count <= most;
         ++at) {
      for_each_read(code_[at], [&](Value value) {
        if (!needs_reload(value) || (!make_room(1, at) && at != position_)) return;
        reload(value);
        ++count;
      });
    }
  }

  i32 ordinary_results(const Instruction& instruction) const {
    return static_cast<i32>(std::ranges::count_if(
        instruction.results, [&](Value result) { return !states_[result.id].is_variable; }));
  }

  void define_results(const Instruction& instruction) {
    for (const Value result : instruction.results) {
      if (!states_[result.id].is_variable) define(result, result);
    }
  }

  void define(Value value, Value name) {
    states_[value.id].name = name;
    states_[value.id].arrival = std::max(position_ + 1, kInputs);
    expect(value, position_ + 1);
  }

  // Handles a copy into or out of a variable in memory.
  bool in_memory(Instruction& copy) {
    if (copy.kind != Kind::Alu) return false;
    const Value result = copy.results[0];
    if (is_in_memory(result)) {
      read_operands(copy);
      memory_.store(position_, slot_of_variable(result), copy.operands[0]);
    } else if (copy.is_copy() && is_in_memory(copy.operands[0].value())) {
      const Value source = copy.operands[0].value();
      const u32 slot = slot_of_variable(source);
      const u32 overwritten = variable(source).last_write;
      if (overwritten < position_ || liveness_.end(result) <= overwritten) {
        states_[result.id].slot = slot;
        memory_.keep(slot, liveness_.end(result));
      } else {
        make_room(1);
        memory_.load(position_, slot, result);
        define(result, result);
      }
    } else {
      return false;
    }
    removed_[position_] = true;
    return true;
  }

  void control(const Instruction& instruction) {
    if (const auto value = variable_value(instruction); value && is_in_memory(*value)) {
      slot_of_variable(*value);
      removed_[position_] = true;
    }
    const Kind kind = instruction.kind;
    if (kind == Kind::Else || kind == Kind::EndIf || kind == Kind::EndLoop) close_scope();
    if (kind == Kind::If || kind == Kind::Else || kind == Kind::Loop) {
      scopes_.push_back({.pinned = std::exchange(entering_, {})});
    }
  }

  void close_scope() {
    for (const Value value : scopes_.back().reloaded) leave_registers(value);
    for (const Value value : scopes_.back().pinned) {
      states_[value.id].pinned = false;
      --pinned_count_;
      expect(value, position_);
    }
    scopes_.pop_back();
  }

  // Whether only phi sources stand between here and a Loop, and none before.
  bool starts_loop_entry() const {
    if (position_ == 0 || code_[position_ - 1].kind == Kind::PhiSource) return false;
    return code_[after_phi_sources(code_, position_)].kind == Kind::Loop;
  }

  // Pins the outer values that the loop reads most deeply, as far as its own leave room.
  void enter_loop() {
    const u32 entry = after_phi_sources(code_, position_);
    u32 end = entry + 1;
    if (code_[end].kind != Kind::EndLoop) end = structure_[structure_.region_at(end)].end;
    i32 own = 0;
    std::vector<std::pair<u32, Value>> reads;
    for (u32 at = entry; at < end; ++at) {
      own = std::max(own, pressure_[at] - pressure_[entry]);
      for_each_read(code_[at], [&](Value value) {
        if (liveness_.uses.definition(value) < entry) {
          reads.emplace_back(structure_.loop_depth_at(at), value);
        }
      });
    }
    std::ranges::stable_sort(reads, std::greater{}, &std::pair<u32, Value>::first);
    const i32 allowed = budget_ - kWorkingRoom - own - held_[entry];
    for (const auto& [depth, value] : reads) {
      State& state = states_[value.id];
      if (state.pinned) continue;
      if (pinned_count_ >= allowed) {
        if (state.resident) evict(value);
        continue;
      }
      if (!state.resident) {
        make_room(1);
        reload(value);
      }
      leave_registers(value);
      state.resident = state.pinned = true;
      ++pinned_count_;
      entering_.push_back(value);
    }
  }

  Code& code_;
  const Liveness liveness_;
  const Structure& structure_;
  const std::vector<i32> pressure_;
  const i32 budget_;
  std::vector<State> states_;        // by value
  std::vector<Variable> variables_;  // by register
  std::vector<i32> held_;            // by position: how many variables are in registers
  std::vector<bool> removed_;
  std::set<std::pair<u32, u32>> evictable_;  // next use and value
  std::vector<Scope> scopes_{1};
  std::vector<Value> entering_;
  i32 pinned_count_ = 0;
  u32 position_ = 0;
  SpillMemory memory_;
};

}  // namespace

void spill(Code& code, u32 budget) { Spiller(code, budget).run(); }

}  // namespace r600cl::backend::machine
