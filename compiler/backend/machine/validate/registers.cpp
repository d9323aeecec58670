// Validation of register allocation: every read finds its value still in its location.
//
//   %1@R2.x = NOT_INT %0
//   %2@R2.x = BFREV_INT %0
//   %3@R2.y = ADD_INT %1, %2     legal machine code, but %1 is gone
//
// No write to the location may lie on a path from the definition to the read, unless it writes a
// copy of the same value. That holds of virtual registers too, so coalescing and scheduling are
// checked alike. It uses nothing of liveness.h, so that a fault in liveness cannot hide itself.
#include <algorithm>

#include "compiler/backend/machine/code/lists.h"
#include "compiler/backend/machine/validate/error.h"

namespace r600cl::backend::machine {
namespace {

class RegisterValidator {
 public:
  RegisterValidator(const Code& code, Stage stage)
      : code_(code), stage_(stage), definitions_(code.value_count()), ends_(code.size()) {
    find_writes();
  }

  void run() {
    for (position_ = 0; position_ < code_.size(); ++position_) {
      const Instruction& instruction = code_[position_];
      if (starts_moment(position_)) now_ = position_;
      if (!instruction.in_alu_clause() || instruction.starts == Starts::Clause) clause_ = position_;
      for_each_read(instruction, [&](Value value) { check_read(value); });
      for (const Value result : instruction.results) check_write(instruction, result);
      if (instruction.is_control()) follow_control(instruction);
    }
  }

 private:
  // A time is a position; in scheduled code, that of the ALU group's start. Reads come before
  // writes.
  struct Write {
    u32 time = 0;
    u32 original = 0;  // the value of which it writes a copy, or its own
  };
  // An if or a loop that is open.
  struct Construct {
    u32 entry = 0;
    u32 otherwise = kNone;          // its Else, once that is passed
    std::vector<Location> leaving;  // the phi sources of its arms or breaks
  };

  void check(bool holds, const char* problem) const { require(holds, position_, problem); }

  bool starts_moment(u32 position) const {
    return stage_ < Stage::Scheduled || !code_[position].in_alu_group() ||
           code_[position].starts != Starts::Nothing;
  }

  void find_writes() {
    const u32 registers = stage_ == Stage::Allocated ? hw::kGprs : code_.register_count();
    Lists<Write>::Entries writes;
    writes.reserve(code_.value_count());
    std::vector<u32> entries;
    std::array<u32, hw::kSlots> forwarded{};  // the originals in PV and PS
    std::array<u32, hw::kSlots> computed{};
    for (position_ = 0; position_ < code_.size(); ++position_) {
      const Instruction& instruction = code_[position_];
      if (starts_moment(position_)) {
        now_ = position_;
        forwarded = computed;
      }
      if (instruction.kind == Kind::Loop) entries.push_back(position_);
      if (instruction.kind == Kind::EndLoop) {
        ends_[entries.back()] = position_;
        entries.pop_back();
      }
      for (const Value result : instruction.results) {
        u32 original = result.id;
        if (instruction.moves_bits()) {
          const Operand source = instruction.operands[0];
          if (source.is_value()) original = definitions_[source.bits].original;
          if (const auto slot = source.forwarded_slot()) original = forwarded.at(*slot);
        }
        computed.at(instruction.slot) = original;
        definitions_[result.id] = {now_, original};
        const Location location = code_.location(result);
        if (location.reg == kNone) continue;
        check(location.reg < registers, "there is no such register");
        writes.emplace_back(location.index(), definitions_[result.id]);
      }
    }
    writes_ = {registers * hw::kChannels, writes};
  }

  void check_read(Value value) const {
    const Location location = code_.location(value);
    const Write definition = definitions_[value.id];
    check(location.reg != kNone, "a value that is read has no register");
    check(definition.time < now_, "a value is read in the ALU group that defines it");
    check(
        !is_temporary(location) || (code_[position_].in_alu_clause() && definition.time >= clause_),
        "a clause temporary is read outside its clause");
    const std::span<const Write> writes = writes_[location.index()];
    if (writes.size() == 1) return;

    const auto check_between = [&](u32 from, u32 until) {
      for (auto write = std::ranges::lower_bound(writes, from, {}, &Write::time);
           write != writes.end() && write->time < until; ++write) {
        check(write->original == definition.original, "a value is overwritten before it is read");
      }
    };
    // The way here leaves out the then branch of an else, and takes in the whole of a loop.
    u32 from = definition.time;
    for (auto inner = std::ranges::upper_bound(open_, from, {}, &Construct::entry);
         inner != open_.end(); ++inner) {
      if (code_[inner->entry].kind == Kind::Loop) return check_between(from, ends_[inner->entry]);
      if (inner->otherwise == kNone) continue;
      check_between(from, inner->entry);
      from = inner->otherwise;
    }
    check_between(from, now_);
  }

  bool is_temporary(Location location) const {
    return stage_ == Stage::Allocated && location.reg >= hw::kFirstClauseTemporary;
  }

  void check_write(const Instruction& instruction, Value result) const {
    const Location location = code_.location(result);
    if (location.reg == kNone) {
      check(!instruction.in_alu_group() || hw::info(instruction.op()).form == hw::AluForm::Op2,
            "a write that cannot be masked has no register");
    } else if (instruction.kind == Kind::Input) {
      check(location == input_location(position_), "an input has moved");
    } else if (stage_ == Stage::Allocated) {
      check(location.reg < code_.gprs || (is_temporary(location) && instruction.in_alu_clause()),
            "a register lies beyond those that the code declares");
      check(location.reg < kInputRegisters ||
                location.reg >= kInputRegisters + code_.indexed_registers,
            "a value lies in an indexed register");
    }
  }

  // Each phi source on an edge must have a phi result after `marker`, in the same location.
  void check_phi(std::span<const Location> given, u32 marker) const {
    std::vector<u32> taken;
    bool has_unused = false;
    for (u32 at = marker + 1; at < code_.size() && code_[at].kind == Kind::PhiResult; ++at) {
      const Location location = code_.location(code_[at].results[0]);
      has_unused |= location.reg == kNone;
      taken.push_back(location.index());
    }
    if (has_unused) return;  // it has no location to compare
    std::ranges::sort(taken);
    for (const Location location : given) {
      check(std::ranges::binary_search(taken, location.index()),
            "a phi's source and result are in different locations");
    }
  }

  void follow_control(const Instruction& instruction) {
    const Kind kind = instruction.kind;
    if (kind == Kind::PhiSource)
      return phi_sources_.push_back(code_.location(instruction.operands[0].value()));
    if (kind == Kind::If || kind == Kind::Loop) open_.push_back({.entry = position_});
    if (kind == Kind::Else) open_.back().otherwise = position_;
    if (kind == Kind::Loop || kind == Kind::EndLoop) {
      check_phi(phi_sources_, open_.back().entry);
    } else if (!phi_sources_.empty()) {
      open_.back().leaving.insert(open_.back().leaving.end(), phi_sources_.begin(),
                                  phi_sources_.end());
    }
    phi_sources_.clear();
    if (kind != Kind::EndIf && kind != Kind::EndLoop) return;
    check_phi(open_.back().leaving, position_);
    open_.pop_back();
  }

  const Code& code_;
  const Stage stage_;
  std::vector<Write> definitions_;  // by value
  std::vector<u32> ends_;           // by the position of a Loop
  Lists<Write> writes_;             // by location, in order
  std::vector<Construct> open_;
  std::vector<Location> phi_sources_;  // since the last marker
  u32 position_ = 0;
  u32 now_ = 0;
  u32 clause_ = 0;  // where the current one starts
};

}  // namespace

void validate_registers(const Code& code, Stage stage) { RegisterValidator(code, stage).run(); }

}  // namespace r600cl::backend::machine
