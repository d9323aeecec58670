#include "simulator/shader/plan/plan.h"

#include <algorithm>

#include "hardware/timing.h"
#include "simulator/shader/fault.h"
#include "simulator/shader/plan/alu_clause.h"
#include "simulator/shader/plan/layout.h"
#include "simulator/texture/texture_unit.h"

namespace r600cl::sim {
namespace {

using hw::CfAluOp;
using hw::CfOp;
using hw::Rule;

// The position of `value` in the list, which gets it if it is new.
u32 position_in(std::vector<u32>& list, u32 value) {
  if (std::ranges::find(list, value) == list.end()) list.push_back(value);
  return std::ranges::find(list, value) - list.begin();
}

class Planner {
 public:
  explicit Planner(Plan& plan) : plan_(plan), layout_(plan) {}

  void add_steps() {
    for (; address_ < plan_.program.cf.size(); ++address_) {
      starts_.push_back({static_cast<u32>(plan_.steps.size()), stack_.back().opened_at});
      std::visit([&](const auto& instruction) { add(instruction); }, plan_.program.cf[address_]);
    }
    --address_;
    if (level() != 0) refuse(Rule::StackBalance, "the program ends with frames open");
    add_step({.kind = StepKind::End}, {});
    resolve_jumps();
  }

 private:
  struct Frame {
    u32 opened_at = ~0U;  // the address that tells it from all others
    u32 loop = 0;
    std::vector<u32> exits{};  // of a loop: the addresses to which it breaks and continues
  };
  struct Start {
    u32 step;
    u32 frame;
  };
  struct Jump {
    u32 step;
    u32 address;
    u32 frame;  // the one that is on top on arrival
  };

  void add(const hw::Control& control) {
    switch (control.op) {
      case CfOp::Push: add_step({.pushes = true, .level = push()}); break;
      case CfOp::Pop:
        add_step(popping(StepKind::Alu, control.pop_count));
        stack_.resize(stack_.size() - control.pop_count);
        break;
      case CfOp::Jump: add_branch(StepKind::Jump, control); break;
      case CfOp::Else:
        if (level() == loop()) refuse(Rule::StackBalance, "ELSE has no push to refer to");
        add_branch(StepKind::Else, control);
        break;
      case CfOp::LoopStartDx10:
        plan_.loops.push_back({control.loop_constant, address_});
        add_jump({.kind = StepKind::LoopStart, .level = level() + 1}, control.address, level());
        push();
        stack_.back().loop = level();
        break;
      case CfOp::LoopBreak: add_loop_exit(StepKind::LoopBreak, control); break;
      case CfOp::LoopContinue: add_loop_exit(StepKind::LoopContinue, control); break;
      case CfOp::LoopEnd: add_loop_end(control); break;
      case CfOp::WaitAck:
        add_step({.kind = StepKind::WaitAck, .count = control.address},
                 {.cf_instructions = 1, .memory_waits = 1});
        break;
      default: add_step({});
    }
  }

  void add(const hw::AluExtension&) { add_step({}); }

  void add(const hw::AluClause& clause) {
    u32 pops = 0;
    switch (clause.op) {
      case CfAluOp::Alu:
      case CfAluOp::PushBefore: break;
      case CfAluOp::PopAfter: pops = 1; break;
      case CfAluOp::Pop2After: pops = 2; break;
      default: refuse(Rule::UnsafeClauseKind, "what this kind of clause does is not known");
    }
    TranslatedClause translated = translate_alu_clause(plan_, layout_, address_);
    translated.cost.cf_instructions = 1;

    Step step{.pushes = clause.op == CfAluOp::PushBefore};
    step.level = step.pushes ? push() : level();
    step.first = plan_.micro_ops.size();
    for (const MicroOp& op : translated.micro_ops) {
      if (op.code == code_of(Special::Barrier)) {
        step.barrier = true;
        add_step(step, std::exchange(translated.cost, {}));
        step = {.first = static_cast<u32>(plan_.micro_ops.size())};
      } else {
        plan_.micro_ops.push_back(op);
        ++step.count;
      }
    }
    step.updates_mask = translated.updates_mask;
    step.pops = pops != 0;
    step.popped = popping(StepKind::Alu, pops).popped;
    if (translated.cost.cf_instructions != 0 || step.count != 0 || step.updates_mask || step.pops) {
      add_step(step, translated.cost);
    }
    stack_.resize(stack_.size() - pops);
  }

  void add(const hw::FetchClause& clause) {
    const u32 count = clause.fetches.size();
    add_step(
        {.kind = StepKind::Fetch, .first = static_cast<u32>(plan_.fetches.size()), .count = count},
        {.cf_instructions = 1, .fetches = static_cast<u8>(count), .memory_waits = 1});
    for (u32 item = 0; item < count; ++item) {
      FetchStep step{.instruction = clause.fetches[item], .item = item};
      std::visit(
          [&](const auto& fetch) {
            step.source = layout_.gpr(fetch.src.gpr);
            step.destination = layout_.gpr(fetch.dst.gpr);
            note_inputs(fetch, step);
          },
          step.instruction);
      plan_.fetches.push_back(step);
    }
  }

  void note_inputs(const hw::VertexFetch& fetch, FetchStep& step) {
    layout_.read(fetch.src.gpr, fetch.src_chan);
    step.resource = position_in(plan_.resources, fetch.resource);
  }

  void note_inputs(const hw::TextureFetch& fetch, FetchStep& step) {
    read_all(fetch.src.gpr);
    step.resource = position_in(plan_.resources, fetch.resource);
    if (uses_sampler(fetch.op)) step.sampler = position_in(plan_.samplers, fetch.sampler);
  }

  void note_inputs(const hw::ScratchRead& read, FetchStep&) {
    layout_.read(read.src.gpr, read.src_chan);
    plan_.uses_scratch = true;
  }

  void add(const hw::RatWrite& write) {
    auto use = std::ranges::find(plan_.rats, write.rat, &RatUse::number);
    if (use == plan_.rats.end()) use = plan_.rats.insert(use, {.number = write.rat});
    use->returns |= returns(write.op);
    add_step({.kind = StepKind::Store, .first = static_cast<u32>(plan_.stores.size())},
             {.cf_instructions = 1, .stores = 1});
    plan_.stores.push_back({.instruction = write,
                            .index = read_all(write.access.index_gpr),
                            .data = read_all(write.access.data_gpr),
                            .rat = static_cast<u32>(use - plan_.rats.begin())});
  }

  void add(const hw::ScratchWrite& write) {
    plan_.uses_scratch = true;
    add_step(
        {.kind = StepKind::ScratchWrite, .first = static_cast<u32>(plan_.scratch_writes.size())},
        {.cf_instructions = 1, .stores = 1});
    plan_.scratch_writes.push_back({.instruction = write,
                                    .index = read_all(write.access.index_gpr),
                                    .data = read_all(write.access.data_gpr)});
  }

  void add_branch(StepKind kind, const hw::Control& control) {
    if (control.address <= address_) refuse(Rule::LoopAddresses, "only LOOP_END may jump back");
    add_jump(popping(kind, control.pop_count), control.address, level() - control.pop_count);
  }

  void add_loop_exit(StepKind kind, const hw::Control& control) {
    if (loop() == 0) refuse(Rule::LoopAddresses, "no loop is open");
    stack_[loop()].exits.push_back(control.address);
    add_jump({.kind = kind}, control.address, loop());
  }

  void add_loop_end(const hw::Control& control) {
    if (loop() == 0) refuse(Rule::LoopAddresses, "no loop is open");
    if (loop() != level()) refuse(Rule::StackBalance, "a push inside the loop is still open");
    const Frame& frame = stack_.back();
    if (control.address != frame.opened_at + 1 ||
        std::get<hw::Control>(plan_.program.cf[frame.opened_at]).address != address_ + 1 ||
        std::ranges::any_of(frame.exits, [&](u32 exit) { return exit != address_; })) {
      refuse(Rule::LoopAddresses, "the addresses of this loop do not match");
    }
    add_jump({.kind = StepKind::LoopEnd}, control.address, level());
    stack_.pop_back();
  }

  void add_jump(const Step& step, u32 address, u32 level_on_arrival) {
    jumps_.push_back(
        {static_cast<u32>(plan_.steps.size()), address, stack_[level_on_arrival].opened_at});
    add_step(step);
  }

  void resolve_jumps() {
    for (const Jump& jump : jumps_) {
      Step& step = plan_.steps[jump.step];
      address_ = step.address;
      if (jump.address >= starts_.size()) refuse(Rule::OutsideProgram, "it jumps past the end");
      if (starts_[jump.address].frame != jump.frame) {
        refuse(Rule::StackBalance, "it jumps to where other frames are open");
      }
      step.target = starts_[jump.address].step;
    }
  }

  void add_step(Step step, StepCost cost = {.cf_instructions = 1}) {
    step.loop = loop();
    step.cost = cost;
    step.cycles = hw::wavefront_cycles(cost.alu_groups, cost.cf_instructions, cost.memory_waits);
    step.address = address_;
    plan_.steps.push_back(step);
  }

  Step popping(StepKind kind, u32 count) const {
    if (count > level() - loop()) refuse(Rule::StackBalance, "it pops more than was pushed");
    return {.kind = kind, .pops = count != 0, .level = level(), .popped = level() + 1 - count};
  }

  u32 push() {
    stack_.push_back({.opened_at = address_, .loop = loop()});
    plan_.levels = std::max(plan_.levels, level() + 1);
    return level();
  }

  Place read_all(u32 gpr) {
    for (u32 channel = 0; channel < hw::kChannels; ++channel) layout_.read(gpr, channel);
    return layout_.gpr(gpr);
  }

  u32 level() const { return stack_.size() - 1; }
  u32 loop() const { return stack_.back().loop; }

  [[noreturn]] void refuse(Rule rule, const char* detail) const {
    throw Fault{.rule = rule, .detail = detail, .address = address_};
  }

  Plan& plan_;
  Layout layout_;
  u32 address_ = 0;
  std::vector<Frame> stack_{1};
  std::vector<Start> starts_;  // by address
  std::vector<Jump> jumps_;
};

}  // namespace

Plan make_plan(const hw::Program& program, u32 gprs) {
  // The launch fills R0 and R1, whatever NUM_GPRS says.
  Plan plan{.program = program, .gprs = std::clamp(gprs, 2U, hw::kGprs)};
  Planner(plan).add_steps();
  return plan;
}

}  // namespace r600cl::sim
