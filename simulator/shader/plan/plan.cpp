#include "simulator/shader/plan/plan.h"

#include <algorithm>

#include "hardware/timing.h"
#include "simulator/shader/plan/alu_clause.h"
#include "simulator/shader/plan/layout.h"
#include "simulator/shader/plan/liveness.h"
#include "simulator/texture/texture_unit.h"

namespace r600cl::sim {
namespace {

// The position of `value` in the list, which gets it if it is new.
u32 position_in(std::vector<u32>& list, u32 value) {
  if (std::ranges::find(list, value) == list.end()) list.push_back(value);
  return std::ranges::find(list, value) - list.begin();
}

bool has_target(StepKind kind) { return kind >= StepKind::Jump && kind <= StepKind::LoopEnd; }

// Fills the control flow's steps in.
class Planner {
 public:
  explicit Planner(Plan& plan)
      : plan_(plan),
        layout_(plan),
        flow_(control_flow_of(plan.program)),
        liveness_(liveness_of(plan.program, flow_, plan.gprs)) {}

  void run() {
    std::vector<u32> first_steps;
    for (u32 address = 0; address < plan_.program.cf.size(); ++address) {
      first_steps.push_back(plan_.steps.size());
      std::visit([&](const auto& instruction) { add(flow_.steps[address], instruction); },
                 plan_.program.cf[address]);
    }
    first_steps.push_back(plan_.steps.size());
    plan_.steps.push_back(flow_.steps.back());
    for (Step& step : plan_.steps) {
      if (has_target(step.kind) || step.breaks) step.target = first_steps[step.target];
    }
    plan_.levels = flow_.levels;
    note_inputs();
  }

 private:
  void add(Step step, const hw::Control& control) {
    if (step.kind == StepKind::LoopStart) {
      step.first = plan_.loops.size();
      plan_.loops.push_back({control.loop_constant, step.address});
    }
    add_step(step, {.cf_instructions = 1, .memory_waits = step.kind == StepKind::WaitAck});
  }

  void add(const Step& step, const hw::AluExtension&) { add_step(step, {.cf_instructions = 1}); }

  // Other wavefronts run at a barrier, so each ends a step.
  void add(Step step, const hw::AluClause&) {
    auto [micro_ops, cost, reads_clock] =
        translate_alu_clause(plan_, layout_, step.address, liveness_.after[step.address]);
    cost.cf_instructions = 1;
    step.reads_clock = reads_clock;
    plan_.reads_clock |= reads_clock;

    std::span<const MicroOp> rest = micro_ops;
    while (true) {
      const size_t count =
          std::ranges::find(rest, code_of(Special::Barrier), &MicroOp::code) - rest.begin();
      if (count == rest.size()) break;
      Step part = step;
      part.barrier = true;
      part.updates_mask = false;
      part.pops = 0;
      add_alu_step(part, rest.first(count), std::exchange(cost, {}));
      step.pushes = false;
      rest = rest.subspan(count + 1);
    }
    if (cost.cf_instructions != 0 || !rest.empty() || step.updates_mask || step.pops != 0) {
      add_alu_step(step, rest, cost);
    }
  }

  void add_alu_step(Step step, std::span<const MicroOp> ops, StepCost cost) {
    step.first = plan_.micro_ops.size();
    step.count = ops.size();
    plan_.micro_ops.insert(plan_.micro_ops.end(), ops.begin(), ops.end());
    add_step(step, cost);
  }

  void add(Step step, const hw::FetchClause& clause) {
    step.first = plan_.fetches.size();
    step.count = clause.fetches.size();
    add_step(step,
             {.cf_instructions = 1, .fetches = static_cast<u8>(step.count), .memory_waits = 1});
    for (u32 item = 0; item < step.count; ++item) {
      FetchStep fetch{.instruction = clause.fetches[item], .item = item};
      std::visit(
          [&](const auto& instruction) {
            fetch.source = layout_.gpr(instruction.src.gpr);
            fetch.destination = layout_.gpr(instruction.dst.gpr);
            note_bindings(instruction, fetch);
          },
          fetch.instruction);
      plan_.fetches.push_back(fetch);
    }
  }

  void note_bindings(const hw::VertexFetch& instruction, FetchStep& fetch) {
    fetch.resource = position_in(plan_.resources, instruction.resource);
  }

  void note_bindings(const hw::TextureFetch& instruction, FetchStep& fetch) {
    fetch.resource = position_in(plan_.resources, instruction.resource);
    if (uses_sampler(instruction.op)) {
      fetch.sampler = position_in(plan_.samplers, instruction.sampler);
    }
  }

  void note_bindings(const hw::ScratchRead&, FetchStep&) { plan_.uses_scratch = true; }

  void add(Step step, const hw::RatWrite& write) {
    auto use = std::ranges::find(plan_.rats, write.rat, &RatUse::number);
    if (use == plan_.rats.end()) use = plan_.rats.insert(use, {.number = write.rat});
    use->returns |= returns(write.op);
    use->cacheless |= write.path == hw::CfOp::MemRatCacheless;
    step.first = plan_.stores.size();
    add_step(step, {.cf_instructions = 1, .stores = 1});
    plan_.stores.push_back({.instruction = write,
                            .index = layout_.gpr(write.access.index_gpr),
                            .data = layout_.gpr(write.access.data_gpr),
                            .rat = static_cast<u32>(use - plan_.rats.begin())});
  }

  void add(Step step, const hw::ScratchWrite& write) {
    plan_.uses_scratch = true;
    step.first = plan_.scratch_writes.size();
    add_step(step, {.cf_instructions = 1, .stores = 1});
    plan_.scratch_writes.push_back({.instruction = write,
                                    .index = layout_.gpr(write.access.index_gpr),
                                    .data = layout_.gpr(write.access.data_gpr)});
  }

  void add_step(Step step, StepCost cost) {
    step.cost = cost;
    step.cycles = hw::wavefront_cycles(cost.alu_groups, cost.cf_instructions, cost.memory_waits);
    plan_.steps.push_back(step);
  }

  void note_inputs() {
    Channels undefined = liveness_.at_start;
    for (u32 axis = 0; axis < 3; ++axis) {
      plan_.reads_local_id[axis] = undefined[channel_number(0, axis)];
      plan_.reads_work_group_id[axis] = undefined[channel_number(1, axis)];
      undefined.reset(channel_number(0, axis)).reset(channel_number(1, axis));
    }
    for (u32 number = 0; number < undefined.size(); ++number) {
      if (!undefined[number]) continue;
      plan_.undefined_rows.push_back(layout_.row(number / hw::kChannels, number % hw::kChannels));
    }
  }

  Plan& plan_;
  Layout layout_;
  ControlFlow flow_;
  Liveness liveness_;
};

}  // namespace

Plan make_plan(const hw::Program& program, u32 gprs) {
  // The launch fills R0 and R1, whatever NUM_GPRS says.
  Plan plan{.program = program, .gprs = std::clamp(gprs, 2U, hw::kGprs)};
  Planner(plan).run();
  return plan;
}

}  // namespace r600cl::sim
