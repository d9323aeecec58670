#include "simulator/shader/plan/control_flow.h"

#include <algorithm>

#include "hardware/isa/stack.h"
#include "simulator/shader/state/fault.h"

namespace r600cl::sim {
namespace {

using hw::CfAluOp;
using hw::CfOp;
using hw::Rule;

constexpr u32 kMaxLevels = 4 * hw::kMaxStackSize;  // a push takes a quarter of an entry

bool updates_mask(const hw::AluGroup& alu_group) {
  return std::ranges::any_of(alu_group.slots, [](const auto& slot) {
    return slot && slot->update_exec_mask && info(slot->op).sets_predicate();
  });
}

class ControlFlowBuilder {
 public:
  explicit ControlFlowBuilder(const hw::Program& program) : program_(program) {}

  ControlFlow run() && {
    for (; address_ < program_.cf.size(); ++address_) {
      flow_.openers.push_back(stack_.back().opener);
      Step step =
          std::visit([&](const auto& each) { return step_of(each); }, program_.cf[address_]);
      step.address = address_;
      if (step.kind != StepKind::LoopEnd) step.loop = loop();
      flow_.steps.push_back(step);
    }
    --address_;
    if (level() != 0) refuse(Rule::StackBalance, "the program ends with frames open");
    for (const Jump& jump : jumps_) check_arrival(jump);
    flow_.openers.push_back(ControlFlow::kOutermost);
    flow_.steps.push_back({.kind = StepKind::End, .address = address_});
    return std::move(flow_);
  }

 private:
  struct StackFrame {
    u32 opener = ControlFlow::kOutermost;
    u32 loop = 0;
    std::vector<u32> exits{};  // of a loop: the addresses to which it breaks and continues
    std::vector<u32> breaking_clauses{};  // of a loop: its ALU_BREAKs, which name no address
  };
  struct Jump {
    u32 address;
    u32 opener;  // of the frame that it leaves on top
  };

  static Step step_of(const hw::AluExtension&) { return {}; }
  static Step step_of(const hw::FetchClause&) { return {.kind = StepKind::Fetch}; }
  static Step step_of(const hw::RatWrite&) { return {.kind = StepKind::Store}; }
  static Step step_of(const hw::ScratchWrite&) { return {.kind = StepKind::ScratchWrite}; }

  Step step_of(const hw::AluClause& clause) {
    const bool breaks = clause.op == CfAluOp::Break && program_.isa == hw::Isa::Evergreen;
    if (clause.op >= CfAluOp::Extended && !breaks) {
      refuse(Rule::UnsafeClauseKind, "what this kind of clause does is not known");
    }
    Step step = clause.op == CfAluOp::PushBefore ? push() : pop(pops_of(program_.cf[address_]));
    step.updates_mask = std::ranges::any_of(clause.groups, updates_mask);
    step.breaks = breaks;
    if (breaks && loop() == 0) refuse(Rule::LoopAddresses, "no loop is open");
    if (breaks) stack_[loop()].breaking_clauses.push_back(address_);
    return step;
  }

  Step step_of(const hw::Control& control) {
    switch (control.op) {
      case CfOp::Push: return push();
      case CfOp::Pop: return pop(control.pop_count);
      case CfOp::Jump: return branch(StepKind::Jump, control);
      case CfOp::Else:
        if (level() == loop()) refuse(Rule::StackBalance, "ELSE has no push to refer to");
        return branch(StepKind::Else, control);
      case CfOp::LoopStartDx10:
        push();
        stack_.back().loop = level();
        return {.kind = StepKind::LoopStart, .target = control.address};
      case CfOp::LoopBreak: return leave_loop(StepKind::LoopBreak, control);
      case CfOp::LoopContinue: return leave_loop(StepKind::LoopContinue, control);
      case CfOp::LoopEnd: return end_loop(control);
      case CfOp::WaitAck: return {.kind = StepKind::WaitAck, .count = control.address};
      default: return {};
    }
  }

  Step push() {
    if (level() == kMaxLevels) refuse(Rule::StackSize, "no stack can hold this many frames");
    stack_.push_back({.opener = address_, .loop = loop()});
    flow_.levels = std::max(flow_.levels, level() + 1);
    return {.pushes = true, .level = level()};
  }

  Step popping(StepKind kind, u32 count) const {
    if (count > level() - loop()) refuse(Rule::StackBalance, "it pops more than was pushed");
    return {.kind = kind, .pops = static_cast<u8>(count), .level = level()};
  }

  Step pop(u32 count) {
    const Step step = popping(StepKind::Alu, count);
    stack_.resize(stack_.size() - count);
    return step;
  }

  Step branch(StepKind kind, const hw::Control& control) {
    if (control.address <= address_) refuse(Rule::LoopAddresses, "only LOOP_END may jump back");
    Step step = popping(kind, control.pop_count);
    step.target = control.address;
    jumps_.push_back({address_, stack_[level() - control.pop_count].opener});
    return step;
  }

  Step leave_loop(StepKind kind, const hw::Control& control) {
    if (loop() == 0) refuse(Rule::LoopAddresses, "no loop is open");
    stack_[loop()].exits.push_back(control.address);
    return {.kind = kind, .target = control.address};
  }

  Step end_loop(const hw::Control& control) {
    if (loop() == 0) refuse(Rule::LoopAddresses, "no loop is open");
    if (loop() != level()) refuse(Rule::StackBalance, "a push inside the loop is still open");
    const StackFrame& frame = stack_.back();
    if (control.address != frame.opener + 1 || flow_.steps[frame.opener].target != address_ + 1 ||
        std::ranges::any_of(frame.exits, [&](u32 exit) { return exit != address_; })) {
      refuse(Rule::LoopAddresses, "the addresses of this loop do not match");
    }
    for (const u32 clause : frame.breaking_clauses) flow_.steps[clause].target = address_;
    const Step step{.kind = StepKind::LoopEnd, .loop = loop(), .target = control.address};
    stack_.pop_back();
    return step;
  }

  void check_arrival(const Jump& jump) {
    const u32 target = flow_.steps[jump.address].target;
    if (target < flow_.openers.size() && flow_.openers[target] == jump.opener) return;
    address_ = jump.address;
    refuse(Rule::StackBalance, "it jumps to where other frames are open");
  }

  u32 level() const { return stack_.size() - 1; }
  u32 loop() const { return stack_.back().loop; }

  [[noreturn]] void refuse(Rule rule, const char* detail) const {
    throw Fault{.rule = rule, .detail = detail, .address = address_};
  }

  const hw::Program& program_;
  ControlFlow flow_;
  u32 address_ = 0;
  std::vector<StackFrame> stack_{1};
  std::vector<Jump> jumps_;
};

}  // namespace

ControlFlow control_flow_of(const hw::Program& program) {
  return ControlFlowBuilder(program).run();
}

}  // namespace r600cl::sim
