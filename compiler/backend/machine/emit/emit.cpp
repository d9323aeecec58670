// Writes scheduled and allocated code as control-flow instructions and their clauses.
//
// Where the hardware's behaviour is not known, it keeps to what is safe: a JUMP or LOOP_END follows
// every update of the mask, ALU_PUSH_BEFORE is split where the chip may get it wrong, nothing pops
// more than one level, no fetch follows a store at once, and the program does not end while
// acknowledgements are due.
#include <bitset>

#include "compiler/backend/machine/emit/alu_writer.h"
#include "compiler/backend/machine/emit/memory_instructions.h"
#include "compiler/backend/machine/passes.h"
#include "hardware/isa/stack.h"

namespace r600cl::backend::machine {
namespace {

using hw::CfOp;

class Emitter {
 public:
  Emitter(const Code& code, EmittedLines* lines)
      : code_(code), lines_(lines), program_{.isa = code.isa()} {}

  hw::Program run() {
    for (u32 position = 0; position < code_.size();) {
      if (code_[position].in_alu_group()) {
        position = alu_.alu_group(position);
      } else {
        step(position++);
      }
    }
    finish();
    hw::lay_out(program_);
    return std::move(program_);
  }

 private:
  struct Construct {
    u32 opener = 0;                 // the JUMP, ELSE or LOOP_START whose target is still to come
    bool due_on_other_way = false;  // acknowledgements, on another way to the construct's end
    std::vector<u32> breaks{};
  };

  u32 here() const { return static_cast<u32>(program_.cf.size()); }
  hw::Control& control_at(u32 address) { return std::get<hw::Control>(program_.cf[address]); }

  // The last instruction, if it is a T and nothing jumps to the place after it.
  template <typename T>
  T* last() {
    return here() == last_target_ ? nullptr : std::get_if<T>(&program_.cf.back());
  }

  u32 control(CfOp op, u32 address = 0, u8 pop_count = 0) {
    program_.cf.emplace_back(hw::Control{.op = op, .address = address, .pop_count = pop_count});
    return here() - 1;
  }

  void land(u32 jump) { control_at(jump).address = last_target_ = here(); }

  void step(u32 position) {
    const Instruction& instruction = code_[position];
    switch (instruction.kind) {
      case Kind::Indexed: return alu_.indexed_access(position);
      case Kind::Fetch: return fetch(instruction);
      case Kind::Store: return store(instruction);
      case Kind::Barrier:
        return alu_.lone(hw::AluOp::GroupBarrier, instruction.starts, instruction.origin);
      case Kind::WaitAck:
        control(CfOp::WaitAck);
        acknowledgements_due_ = false;
        return;
      case Kind::If: return constructs_.push_back({branch(), acknowledgements_due_});
      case Kind::Else: return otherwise(position);
      case Kind::EndIf: return end_if();
      case Kind::Loop:
        ++nesting_.loops;
        return constructs_.push_back({control(CfOp::LoopStartDx10)});
      case Kind::Break: return exit_loop(instruction);
      case Kind::EndLoop: return end_loop();
      default: return;
    }
  }

  // Makes the last clause, which ends with a test, push first. Returns the JUMP after it.
  u32 branch() {
    ++nesting_.pushes;
    if (hw::push_before_is_safe(*code_.chip, nesting_)) {
      std::get<hw::AluClause>(program_.cf.back()).op = hw::CfAluOp::PushBefore;
    } else {
      program_.cf.insert(program_.cf.end() - 1, hw::Control{.op = CfOp::Push, .address = here()});
    }
    return control(CfOp::Jump, 0, 1);
  }

  void otherwise(u32 position) {
    std::swap(acknowledgements_due_, constructs_.back().due_on_other_way);
    do {
      ++position;
    } while (code_[position].kind == Kind::PhiSource);
    if (code_[position].kind == Kind::EndIf) return;
    control_at(constructs_.back().opener).pop_count = 0;
    land(constructs_.back().opener);
    constructs_.back().opener = control(CfOp::Else, 0, 1);
  }

  void pop(u32 jump) {
    auto* clause = last<hw::AluClause>();
    if (clause != nullptr && clause->op == hw::CfAluOp::Alu) {
      clause->op = hw::CfAluOp::PopAfter;
    } else {
      control(CfOp::Pop, here() + 1, 1);
    }
    land(jump);
    --nesting_.pushes;
  }

  void close_construct() {
    acknowledgements_due_ |= constructs_.back().due_on_other_way;
    constructs_.pop_back();
  }

  void end_if() {
    pop(constructs_.back().opener);
    close_construct();
  }

  void exit_loop(const Instruction& exit) {
    constructs_.back().due_on_other_way |= acknowledgements_due_;
    if (exit.is_inverted) {
      std::get<hw::AluClause>(program_.cf.back()).op = hw::CfAluOp::Break;
      return;
    }
    const u32 jump = branch();
    constructs_.back().breaks.push_back(control(CfOp::LoopBreak));
    pop(jump);
  }

  void end_loop() {
    const Construct& construct = constructs_.back();
    for (const u32 exit : construct.breaks) land(exit);
    control(CfOp::LoopEnd, construct.opener + 1);
    land(construct.opener);
    close_construct();
    --nesting_.loops;
  }

  void fetch(const Instruction& instruction) {
    const std::optional<hw::Fetch> translated = translate_fetch(code_, instruction);
    if (!translated) return;
    const auto [address, written] = std::visit(
        [](const auto& each) { return std::pair(each.src.gpr, each.dst.gpr); }, *translated);
    if (last<hw::RatWrite>() != nullptr) alu_.lone(hw::AluOp::Nop, Starts::Clause);
    auto* clause = last<hw::FetchClause>();
    if (clause == nullptr || clause->fetches.size() == hw::kMaxFetchClauseLength ||
        fetched_[address]) {
      clause = &std::get<hw::FetchClause>(program_.cf.emplace_back(hw::FetchClause{}));
      fetched_.reset();
    }
    fetched_.set(written);
    clause->fetches.push_back(*translated);
    if (lines_ != nullptr) lines_->fetches.push_back(instruction.origin.line);
  }

  void store(const Instruction& instruction) {
    const hw::RatWrite write = translate_store(code_, instruction);
    program_.cf.emplace_back(write);
    acknowledgements_due_ |= write.access.acknowledge;
    if (lines_ != nullptr) lines_->stores.push_back(instruction.origin.line);
  }

  void finish() {
    if (acknowledgements_due_) control(CfOp::WaitAck);
    if (code_.chip->is_cayman()) {
      control(CfOp::End);
    } else if (auto* write = last<hw::RatWrite>()) {
      write->access.end_of_program = true;
    } else {
      control_at(control(CfOp::Nop)).end_of_program = true;
    }
  }

  const Code& code_;
  EmittedLines* lines_;
  hw::Program program_;
  AluWriter alu_{code_, program_, lines_};
  std::vector<Construct> constructs_;
  hw::Nesting nesting_;
  u32 last_target_ = 0;
  std::bitset<hw::kGprs> fetched_;  // by the last fetch clause
  bool acknowledgements_due_ = false;
};

}  // namespace

hw::Program emit(const Code& code, EmittedLines* lines) { return Emitter(code, lines).run(); }

}  // namespace r600cl::backend::machine
