#include "simulator/shader/plan/liveness.h"

#include <algorithm>

#include "hardware/isa/atomics.h"
#include "simulator/shader/plan/rat_operands.h"

namespace r600cl::sim {
namespace {

// What one CF instruction does to the registers of a lane that runs it.
class Usage {
 public:
  Usage(const hw::CfInstruction& instruction, const hw::Isa isa, u32 gprs) : gprs_(gprs) {
    std::visit(
        Overloaded{[&](const hw::AluClause& clause) { add(clause); },
                   [&](const hw::FetchClause& clause) { add(clause); },
                   [&](const hw::RatWrite& write) { add(write, isa); },
                   [&](const hw::ScratchWrite& write) { add(write.access); }, [](const auto&) {}},
        instruction);
  }

  Channels reads;  // before it writes them
  Channels writes;

 private:
  void add(const hw::AluClause& clause) {
    for (const hw::AluGroup& alu_group : clause.groups) {
      for (const auto& slot : alu_group.slots) {
        if (slot) add_reads(*slot);
      }
      for (const auto& slot : alu_group.slots) {
        if (slot && sets_register(*slot) && !slot->dst.rel) write(slot->dst.gpr, slot->dst.chan);
      }
    }
  }

  void add_reads(const hw::AluInstruction& instruction) {
    for (const hw::AluSource& source : instruction.sources()) {
      if (source.kind() == hw::SourceKind::Gpr) read(source.sel, source.chan, source.rel);
    }
    if (sets_register(instruction) && instruction.pred_sel != hw::PredicateSelect::Always) {
      read(instruction.dst.gpr, instruction.dst.chan, instruction.dst.rel);
    }
  }

  void add(const hw::FetchClause& clause) {
    for (const hw::Fetch& any : clause.fetches) {
      std::visit(
          [&](const auto& fetch) {
            add_reads(fetch);
            for (u32 channel = 0; channel < hw::kChannels; ++channel) {
              if (fetch.dst.select[channel] <= hw::Select::One) write(fetch.dst.gpr, channel);
            }
          },
          any);
    }
  }

  void add_reads(const hw::VertexFetch& fetch) {
    if (fetch.op == hw::VertexOp::Fetch) read(fetch.src.gpr, fetch.src_chan);
  }
  void add_reads(const hw::ScratchRead& fetch) {
    if (fetch.indexed) read(fetch.src.gpr, fetch.src_chan);
  }
  void add_reads(const hw::TextureFetch& fetch) {
    for (const hw::Select select : fetch.src_select) {
      if (select <= hw::Select::W) read(fetch.src.gpr, static_cast<u32>(select));
    }
  }

  void add(const hw::MemoryAccess& access) {
    if (access.indexed) read(access.index_gpr, 0);
    for (const u32 channel : LanesOf{access.mask}) read(access.data_gpr, channel);
  }

  // On the complete path, any RAT may turn out to be an image.
  void add(const hw::RatWrite& write, hw::Isa isa) {
    const u32 coordinates = write.path == hw::CfOp::MemRat ? kCoordinates : 1;
    for (u32 channel = 0; channel < coordinates; ++channel) read(write.access.index_gpr, channel);
    for (const u32 channel : LanesOf{data_channels(write, isa)}) {
      read(write.access.data_gpr, channel);
    }
  }

  void read(u32 gpr, u32 channel, bool relative = false) {
    for (u32 each = relative ? 0 : gpr; each < (relative ? gprs_ : gpr + 1); ++each) {
      if (!writes[channel_number(each, channel)]) reads.set(channel_number(each, channel));
    }
  }
  void write(u32 gpr, u32 channel) { writes.set(channel_number(gpr, channel)); }

  u32 gprs_;
};

// The states of one lane. Before each step it is active, or parked in the frame that is on top. A
// lane that is parked further out stays in the state that it had when the next frame opened.
constexpr u32 active(u32 address) { return 2 * address + 1; }
constexpr u32 parked(u32 address) { return 2 * address; }

class LaneGraph {
 public:
  struct Edge {
    u32 from;
    u32 to;
  };

  explicit LaneGraph(const ControlFlow& flow) : flow_(flow) {
    for (u32 address = 0; address + 1 < flow.steps.size(); ++address) add_step(address);
    std::ranges::sort(edges_, std::greater{}, &Edge::from);
  }

  // From the end of the program to its start.
  std::span<const Edge> edges() const { return edges_; }

 private:
  void add_step(u32 at) {
    const Step& step = flow_.steps[at];
    const u32 next = at + 1;
    switch (step.kind) {
      case StepKind::Jump:
        add_waiting(parked(at), at, step.target, step.pops);
        add_waiting(parked(at), at, next, 0);
        return add(active(at), active(next));
      case StepKind::Else:
        add_waiting(active(at), at, step.target, step.pops);
        add_waiting(active(at), at, next, 0);
        return add(parked(at), active(next));
      case StepKind::LoopBreak:
        add(parked(at), parked(next));
        return add(active(at), active(step.target + 1));
      case StepKind::LoopContinue:
        add(parked(at), parked(next));
        return add(active(at), active(step.target));
      case StepKind::LoopEnd:
        add_waiting(parked(at), at, next, 1);
        return add(active(at), active(step.target));
      default:
        if (step.updates_mask && step.pops == 0) {
          add(active(at), step.breaks ? active(step.target + 1) : parked(next));
        }
        if (!step.pushes && step.kind != StepKind::LoopStart) {
          add_waiting(parked(at), at, next, step.pops);
        }
        return add(active(at), active(next));
    }
  }

  // The wavefront moves on, and wakes the lanes that wait in the frames that it pops.
  void add_waiting(u32 state, u32 at, u32 to, u32 pops) {
    for (; pops > 0; --pops) {
      add(state, active(to));
      at = flow_.openers[at];
      state = parked(at);
    }
    add(state, parked(to));
  }

  void add(u32 from, u32 to) { edges_.push_back({from, to}); }

  const ControlFlow& flow_;
  std::vector<Edge> edges_;
};

}  // namespace

Liveness liveness_of(const hw::Program& program, const ControlFlow& flow, u32 gprs) {
  std::vector<Usage> usage;
  std::vector<Channels> needs(2 * flow.steps.size());
  for (const hw::CfInstruction& instruction : program.cf) {
    const u32 address = usage.size();
    needs[active(address)] = usage.emplace_back(instruction, program.isa, gprs).reads;
  }

  Liveness liveness;
  liveness.after.resize(usage.size());
  const LaneGraph graph(flow);
  for (bool grew = true; std::exchange(grew, false);) {
    for (const auto [from, to] : graph.edges()) {
      Channels more = needs[to];
      if (const u32 address = from / 2; from == active(address)) {
        liveness.after[address] |= more;
        more &= ~usage[address].writes;
      }
      grew |= (more & ~needs[from]).any();
      needs[from] |= more;
    }
  }

  liveness.at_start = needs[active(0)];
  return liveness;
}

}  // namespace r600cl::sim
