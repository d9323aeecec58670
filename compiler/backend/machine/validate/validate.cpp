// The form of the code: its nesting, its SSA property, and what each stage promises the next.
#include "compiler/backend/machine/validate/validate.h"

#include <algorithm>

#include <fmt/format.h>

#include "compiler/backend/machine/code/alu_encoding.h"
#include "compiler/backend/machine/validate/error.h"

namespace r600cl::backend::machine {
namespace {

class FormValidator {
 public:
  FormValidator(const Code& code, Stage stage)
      : code_(code), stage_(stage), states_(code.value_count(), State::Unseen) {}

  void run() {
    check(code_.size() >= kInputs, "the inputs are missing");
    for (position_ = 0; position_ < code_.size(); ++position_) {
      const Instruction& instruction = code_[position_];
      check((instruction.kind == Kind::Input) == (position_ < kInputs), "an input is misplaced");
      follow_control(instruction);
      follow_values(instruction);
      if (stage_ >= Stage::Legal) check_operands(instruction);
      if (stage_ >= Stage::Collected) check_vectors(instruction);
      if (stage_ >= Stage::Scheduled) check_schedule(instruction);
    }
    check(open_.empty() && !has_test_, "an if or a loop is incomplete");
  }

 private:
  enum class State : u8 { Unseen, Visible, Gone };
  struct Open {
    Kind marker;
    size_t visible;  // how many values were, before it
  };

  void check(bool holds, const char* problem) const { require(holds, position_, problem); }
  bool is_inside(Kind marker) const { return !open_.empty() && open_.back().marker == marker; }

  void close(Kind marker) {
    check(is_inside(marker), "the markers do not nest");
    for (; visible_.size() > open_.back().visible; visible_.pop_back()) {
      states_[visible_.back().id] = State::Gone;
    }
    open_.pop_back();
  }

  void follow_control(const Instruction& instruction) {
    const Kind kind = instruction.kind;
    const Kind previous = position_ == 0 ? Kind::Input : code_[position_ - 1].kind;
    const bool branches = kind == Kind::If || kind == Kind::Break;
    const bool shares_group = stage_ >= Stage::Scheduled && instruction.in_alu_group() &&
                              kind != Kind::SetPredicate && instruction.starts == Starts::Nothing;
    if (kind != Kind::PhiSource && !shares_group) {
      check(has_test_ == branches, "a predicate set and its if or break are apart");
      has_test_ = kind == Kind::SetPredicate;
    }
    check(previous != Kind::PhiSource || (kind > Kind::If && kind <= Kind::PhiSource),
          "a phi source does not end its region");
    check(kind != Kind::PhiResult || previous == Kind::PhiResult || previous == Kind::Loop ||
              previous == Kind::EndLoop || previous == Kind::EndIf,
          "a phi result does not start its region");
    check(kind != Kind::Break || is_inside(Kind::Loop), "a break is not directly in a loop");
    if (kind != Kind::PhiSource) {
      check(!std::exchange(must_end_loop_, instruction.is_inverted) || kind == Kind::EndLoop,
            "an inverted break does not end its loop");
    }
    if (kind == Kind::Else) close(Kind::If);
    if (kind == Kind::EndIf) close(Kind::Else);
    if (kind == Kind::EndLoop) close(Kind::Loop);
    if (kind == Kind::If || kind == Kind::Else || kind == Kind::Loop) {
      open_.push_back({kind, visible_.size()});
    }
  }

  void follow_values(const Instruction& instruction) {
    for_each_read(instruction, [&](Value value) {
      check(value.id < states_.size() && states_[value.id] == State::Visible,
            "a value is read where its definition may not have run");
    });
    for (const Value result : instruction.results) {
      check(result.id < states_.size() && states_[result.id] == State::Unseen,
            "a value is defined twice");
      states_[result.id] = State::Visible;
      visible_.push_back(result);
    }
  }

  void check_operands(const Instruction& instruction) const {
    if (instruction.kind == Kind::Store) {
      check(instruction.results.empty(), "an atomic still has its result");
    } else if (instruction.kind == Kind::Fetch) {
      check(!std::holds_alternative<ir::Fetch>(instruction.operation) ||
                instruction.operands[0].is_value(),
            "a fetch's address is not in a register");
    } else if (const auto* indexed = std::get_if<ir::Indexed>(&instruction.operation)) {
      check(indexed->first + indexed->count <= code_.indexed_registers,
            "an indexed register is not reserved");
      for (const Operand operand : instruction.operands)
        check(operand.is_value() || operand.is_literal(), "an indexed access cannot read that");
    } else if (instruction.in_alu_group()) {
      ir::ShortList<u32, hw::kMaxOperandDwords> pairs;
      for (const Operand operand : instruction.operands) {
        check(!operand.is_undefined(), "an operand is undefined");
        if (operand.is_constant() && std::ranges::count(pairs, operand.bits / 2) == 0) {
          pairs.push_back(operand.bits / 2);
        }
      }
      check(pairs.size() <= 2, "an instruction reads three pairs of constants");
    }
  }

  // From x onwards, with no swizzle.
  void check_vector(std::span<const Operand> operands) const {
    std::optional<u32> reg;
    for (size_t channel = 0; channel < operands.size(); ++channel) {
      if (operands[channel].is_undefined()) continue;
      check(operands[channel].is_value(), "a vector operand is not in a register");
      const Location location = code_.location(operands[channel].value());
      check(location.channel == channel && location.reg == reg.value_or(location.reg),
            "a vector operand is not in its channel of one register");
      reg = location.reg;
    }
  }

  void check_vectors(const Instruction& instruction) const {
    const std::span<const Operand> operands = instruction.operands;
    if (instruction.kind == Kind::Store) {
      check(operands[0].is_value(), "a store has no index");
      check_vector(operands.first(1));
      check_vector(operands.subspan(1));
    } else if (instruction.kind == Kind::Fetch) {
      if (std::holds_alternative<ir::Texture>(instruction.operation)) check_vector(operands);
      if (stage_ != Stage::Allocated) return;  // until then, unused results have locations too
      u32 reg = kNone;
      for (const Value result : instruction.results) {
        const u32 own = code_.location(result).reg;
        check(own == kNone || reg == kNone || own == reg, "a fetch writes two registers");
        if (own != kNone) reg = own;
      }
    }
  }

  void check_schedule(const Instruction& instruction) {
    for (const Value result : instruction.results) {
      check(code_.location(result).channel < hw::kChannels, "a value has no channel");
    }
    if (!instruction.in_alu_clause()) {
      in_clause_ = false;
      return;
    }
    check(in_clause_ || instruction.starts == Starts::Clause, "an ALU group is outside a clause");
    in_clause_ = true;
    if (instruction.starts != Starts::Nothing) {
      forwarded_ = instruction.starts == Starts::Clause ? 0 : computed_;
      filled_ = computed_ = 0;
    }
    if (instruction.kind == Kind::Indexed) {
      check(instruction.starts != Starts::Nothing, "an indexed access shares an ALU group");
      filled_ = kAllSlots;
      return;
    }
    const u32 slots = slots_filled(instruction.op(), code_.isa(), instruction.slot);
    check((filled_ & slots) == 0 && slots < 1U << code_.chip->alu_slots(), "a slot is not free");
    filled_ |= slots;
    const bool in_trans = instruction.slot == hw::kTransSlot;
    for (u32 i = 0; i < instruction.results.size(); ++i) {
      check(in_trans || instruction.slot + i == code_.location(instruction.results[i]).channel,
            "a vector slot writes another's channel");
      if (!instruction.is_wide()) computed_ |= 1U << instruction.slot;
    }
    check(!instruction.is_wide() || in_trans ||
              (hw::result_slots(instruction.op(), code_.isa()) >> instruction.slot & 1) != 0,
          "a wide opcode cannot come out in that slot");
    for (const Operand operand : instruction.operands) {
      const std::optional<u32> slot = operand.forwarded_slot();
      check(!slot || (forwarded_ >> *slot & 1) != 0, "PV or PS holds no result");
      check(!slot || !instruction.is_wide(), "a wide opcode reads PV or PS");
    }
  }

  const Code& code_;
  const Stage stage_;
  u32 position_ = 0;
  std::vector<State> states_;  // by value
  std::vector<Value> visible_;
  std::vector<Open> open_;
  bool has_test_ = false;  // that waits for its if or break
  bool must_end_loop_ = false;
  bool in_clause_ = false;
  // Sets of slots.
  u32 filled_ = 0;
  u32 computed_ = 0;   // those of this ALU group that have a result
  u32 forwarded_ = 0;  // and those of the previous one
};

}  // namespace

void validate_form(const Code& code, Stage stage) { FormValidator(code, stage).run(); }

std::optional<std::string> validate(const Code& code, Stage stage) {
  try {
    validate_form(code, stage);
    validate_registers(code, stage);
  } catch (const ValidationError& error) {
    return fmt::format("{}, at instruction {}", error.what(), error.position);
  }
  return std::nullopt;
}

}  // namespace r600cl::backend::machine
