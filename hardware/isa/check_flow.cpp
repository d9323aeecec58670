// Control flow must be structured: each instruction runs inside the same frames, however a
// wavefront reaches it. So the frames are found by walking straight through the program, and every
// jump is then compared with them.
#include <fmt/format.h>

#include "hardware/isa/disassemble.h"
#include "hardware/isa/findings.h"
#include "hardware/isa/stack.h"

namespace r600cl::hw {
namespace {

class FlowChecker {
 public:
  FlowChecker(const Program& program, const Chip& chip, unsigned stack_size, Findings& findings)
      : program_(program), chip_(chip), stack_size_(stack_size), findings_(findings) {}

  void run() {
    for (u32 address = 0; address < program_.cf.size(); ++address) {
      frame_before_.push_back(open_);
      walk(address);
      if (found(address)) return;
    }
    for (u32 address = 0; address < program_.cf.size(); ++address) {
      const auto* control = std::get_if<Control>(&program_.cf[address]);
      if (control != nullptr && has_target(control->op)) check_target(*control, address);
      if (found(address)) return;
    }
  }

 private:
  static constexpr u32 kOutermost = 0;

  struct Frame {
    u32 parent = kOutermost;
    u32 loop = kOutermost;  // the innermost loop frame, which may be this one
    Nesting nesting{};
    u32 start = 0;  // of a loop: the addresses of LOOP_START and LOOP_END
    u32 end = 0;
  };

  bool found(u32 address) {
    return findings_.found([&] { return describe(program_, address); });
  }

  bool is_push(u32 frame) const { return frames_[frame].loop != frame; }

  void open(bool loop, u32 address) {
    const auto id = static_cast<u32>(frames_.size());
    Frame frame{open_, loop ? id : frames_[open_].loop, frames_[open_].nesting, address};
    ++(loop ? frame.nesting.loops : frame.nesting.pushes);
    frames_.push_back(frame);
    open_ = id;
    require_stack(least_stack_size(chip_, frame.nesting), Rule::StackSize);
    require_stack(documented_stack_size(chip_, frame.nesting), Rule::StackReserve);
  }

  void require_stack(unsigned size, Rule rule) {
    if (size <= stack_size_) return;
    const auto [loops, pushes] = frames_[open_].nesting;
    findings_.require(false, rule,
                      fmt::format("{} loops and {} pushes need {}, and it is {}", loops, pushes,
                                  size, stack_size_));
  }

  u32 popped(u32 frame, unsigned count) {
    for (; count > 0 && is_push(frame); --count) frame = frames_[frame].parent;
    findings_.require(count == 0, Rule::StackBalance, "there is no push to pop");
    return frame;
  }

  void walk(u32 address) {
    const CfInstruction& instruction = program_.cf[address];
    const auto* clause = std::get_if<AluClause>(&instruction);
    if (pushes_of(instruction) > 0) {
      open(false, address);
      findings_.require(clause == nullptr || !push_before_fails(chip_, frames_[open_].nesting),
                        Rule::PushErratum);
    }
    findings_.require(
        clause == nullptr || clause->op != CfAluOp::Break || frames_[open_].loop != kOutermost,
        Rule::LoopAddresses, "no loop is open");
    open_ = popped(open_, pops_of(instruction));

    const auto* control = std::get_if<Control>(&instruction);
    if (control != nullptr && control->op == CfOp::LoopStartDx10) open(true, address);
    if (control != nullptr && control->op == CfOp::LoopEnd) {
      const u32 loop = frames_[open_].loop;
      findings_.require(loop != kOutermost, Rule::LoopAddresses, "no loop is open");
      findings_.require(!is_push(open_), Rule::StackBalance, "the loop ends with a push open");
      frames_[loop].end = address;
      open_ = frames_[loop].parent;
    }
    findings_.require(!ends_program(instruction, program_.isa) || open_ == kOutermost,
                      Rule::StackBalance, "the program ends with frames open");
  }

  void check_target(const Control& control, u32 address) {
    const u32 target = control.address;
    if (target >= program_.cf.size()) return findings_.require(false, Rule::OutsideProgram);
    findings_.require(target == 0 || !std::holds_alternative<AluExtension>(program_.cf[target - 1]),
                      Rule::KcacheRange, "the jump passes over ALU_EXTENDED");
    const u32 frame = frame_before_[address];
    const u32 loop = frames_[frame].loop;
    switch (control.op) {
      case CfOp::LoopStartDx10:
        return findings_.require(address + 1 < program_.cf.size() &&
                                     target == frames_[frame_before_[address + 1]].end + 1,
                                 Rule::LoopAddresses,
                                 "the target is not the instruction after LOOP_END");
      case CfOp::LoopEnd:
        return findings_.require(target == frames_[loop].start + 1, Rule::LoopAddresses,
                                 "the target is not the instruction after LOOP_START");
      case CfOp::LoopBreak:
      case CfOp::LoopContinue:
        return findings_.require(loop != kOutermost && target == frames_[loop].end,
                                 Rule::LoopAddresses,
                                 "the target is not the innermost loop's LOOP_END");
      case CfOp::Push:
      case CfOp::Pop:
        return findings_.require(target == address + 1, Rule::StackBalance,
                                 "the target is not the next instruction");
      default:
        findings_.require(control.op != CfOp::Else || is_push(frame), Rule::StackBalance,
                          "ELSE follows no push");
        return findings_.require(popped(frame, control.pop_count) == frame_before_[target],
                                 Rule::StackBalance, "other frames are open at the target");
    }
  }

  const Program& program_;
  const Chip& chip_;
  unsigned stack_size_;
  Findings& findings_;

  std::vector<Frame> frames_{Frame{}};
  std::vector<u32> frame_before_;  // by address
  u32 open_ = kOutermost;
};

}  // namespace

void check_flow(const Program& program, const Chip& chip, unsigned stack_size, Findings& findings) {
  FlowChecker(program, chip, stack_size, findings).run();
}

}  // namespace r600cl::hw
