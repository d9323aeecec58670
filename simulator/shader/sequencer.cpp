#include "simulator/shader/sequencer.h"

#include "simulator/shader/fault.h"
#include "simulator/shader/units/fetch.h"
#include "simulator/shader/units/scratch.h"
#include "simulator/shader/units/store.h"

namespace r600cl::sim {
namespace {

using State = Wavefront::State;
constexpr u32 kNoStep = ~0U;
constexpr u64 kLeadersShare = 16;  // of a turn

// The wavefronts of a tile that are at the same step, for as long as they stay together. Of two
// that have parted, the one that is behind runs, so that they meet again where their paths join.
class Strand {
 public:
  // `at` is the step of one that is ready.
  Strand(const GroupContext& group, Tile& tile, u32 at)
      : group_(group),
        launch_(*group.launch),
        tile_(tile),
        levels_(tile.levels.data()),
        alu_{.launch = group.launch,
             .registers = tile.frame.at(0),
             .lds = group.lds,
             .sample = group.sample},
        at_(at) {
    for (u32 i = 0; i < parts_.size(); ++i) {
      const Wavefront& wavefront = tile.wavefronts[i];
      if (wavefront.state != State::Ready) continue;
      if (wavefront.step == at_) {
        parts_[i] = wavefront.lanes;
        ++count_;
      } else if (wavefront.step > at_) {
        until_ = wavefront.step;
      }
    }
    lanes_ = parts_[0] | parts_[1];
    active_ = tile.active & lanes_;
  }

  // Returns the modelled cycles that have passed.
  u64 run(u64 cycles) {
    const Step* steps = launch_.plan.steps.data();
    Tally::Passes* passes = group_.tally->steps.data();
    u64 elapsed = 0;
    while (at_ < until_) {
      const Step& step = steps[at_];
      passes[at_].wavefronts += count_;
      elapsed += step.cycles;
      try {
        execute(step, passes[at_++]);
      } catch (Fault& fault) {
        if (!fault.address) fault.address = step.address;
        throw;
      }
      if (step.kind == StepKind::LoopEnd && elapsed >= cycles) break;
    }
    tile_.active = (tile_.active & ~lanes_) | active_;
    for (u32 i = 0; i < parts_.size(); ++i) {
      if (parts_[i] == 0) continue;
      Wavefront& wavefront = tile_.wavefronts[i];
      wavefront.step = (parts_[i] & parted_) != 0 ? parted_at_ : at_;
      wavefront.state = state_;
      wavefront.cycles += elapsed;
    }
    return elapsed;
  }

 private:
  void execute(const Step& step, Tally::Passes& passes) {
    switch (step.kind) {
      case StepKind::Alu: return run_alu(step);
      case StepKind::Fetch:
      case StepKind::Store:
      case StepKind::ScratchWrite:
        passes.lanes += std::popcount(active_);
        if (active_ != 0) access_memory(step);
        return;
      case StepKind::WaitAck:
        if (group_.inspector != nullptr)
          group_.inspector->wait_for_acknowledgements(tile_, step.count);
        return;
      case StepKind::Else: active_ = restored(step, step.level) & ~active_; [[fallthrough]];
      case StepKind::Jump: {
        const LaneMask idle = without_any(active_);
        if (step.pops != 0) active_ |= restored(step, step.last_popped()) & idle;
        return jump(idle, step);
      }
      case StepKind::LoopStart: return start_loop(step);
      case StepKind::LoopContinue: levels_[step.loop].continued |= active_; [[fallthrough]];
      case StepKind::LoopBreak:
        levels_[step.loop].running &= ~std::exchange(active_, 0);
        return jump(without_any(levels_[step.loop].running), step);
      case StepKind::LoopEnd: return end_loop(step);
      case StepKind::End: return stop(State::Done);
    }
  }

  void run_alu(const Step& step) {
    if (step.pushes) assign(levels_[step.level].saved, active_);
    if (step.count != 0 && active_ != 0) {
      alu_.active = active_;
      alu_.failed = 0;
      const auto ops = launch_.plan.micro_ops_of(step);
      if (group_.inspector != nullptr) {
        group_.inspector->run_alu(tile_, ops, alu_);
      } else {
        for (size_t i = 0; i < ops.size(); i += ops[i].covered) run_micro_op(ops[i], alu_);
      }
      tile_.failed |= alu_.failed & active_;
    }
    if (step.updates_mask) {
      active_ &= ~tile_.failed;
      tile_.failed &= ~lanes_;
    }
    if (step.pops != 0) active_ = restored(step, step.last_popped());
    if (step.barrier) stop(State::AtBarrier);
  }

  void access_memory(const Step& step) {
    const Plan& plan = launch_.plan;
    if (step.kind == StepKind::Fetch) {
      for (u32 number = step.first; number < step.first + step.count; ++number) fetch(number);
    } else if (step.kind == StepKind::Store) {
      const StoreStep& write = plan.stores[step.first];
      const Store store{write, alu_.registers + write.index, alu_.registers + write.data, active_};
      if (group_.inspector != nullptr) {
        group_.inspector->store(tile_, store);
      } else {
        write_to_rat(launch_, store);
      }
    } else if (group_.inspector != nullptr) {
      group_.inspector->write_scratch(tile_, plan.scratch_writes[step.first], active_);
    } else {
      write_scratch(launch_, plan.scratch_writes[step.first], tile_.frame, active_);
    }
  }

  void fetch(u32 number) {
    const FetchStep& step = launch_.plan.fetches[number];
    const auto* from_buffer = std::get_if<hw::VertexFetch>(&step.instruction);
    if (group_.sample != nullptr && from_buffer != nullptr) {
      group_.sample->note_fetch(launch_.fetches[number],
                                alu_.registers + launch_.fetches[number].indices, active_);
    }
    if (group_.inspector != nullptr) {
      group_.inspector->fetch(tile_, number, active_);
    } else if (from_buffer != nullptr) {
      fetch_from_buffer(launch_, number, alu_.registers, active_);
    } else if (std::holds_alternative<hw::TextureFetch>(step.instruction)) {
      fetch_from_texture(launch_, step, alu_.registers, active_);
    } else {
      read_scratch(launch_, step, tile_.frame, active_);
    }
  }

  void start_loop(const Step& step) {
    Level& loop = levels_[step.loop];
    assign(loop.saved, active_);
    assign(loop.running, active_);
    assign(loop.continued, 0);
    loop.trips = 0;
    jump(without_any(active_), step);
  }

  void end_loop(const Step& step) {
    Level& loop = levels_[step.loop];
    active_ |= loop.continued & lanes_;
    assign(loop.continued, 0);
    assign(loop.running, active_);
    const LaneMask finished = without_any(active_);
    if (group_.inspector != nullptr && finished == 0)
      group_.inspector->start_trip(++loop.trips + 1);
    active_ |= loop.saved & finished;
    jump(lanes_ & ~finished, step);
  }

  // What was active at a push, less the lanes that have left the innermost loop since.
  LaneMask restored(const Step& step, u32 level) const {
    return levels_[level].saved & levels_[step.loop].running & lanes_;
  }

  // The lanes of those wavefronts that have no lane in `mask`.
  LaneMask without_any(LaneMask mask) const {
    return ((mask & parts_[0]) == 0 ? parts_[0] : 0) | ((mask & parts_[1]) == 0 ? parts_[1] : 0);
  }

  // The tile's other wavefront may be using the same level.
  void assign(LaneMask& mask, LaneMask value) const { mask = (mask & ~lanes_) | value; }

  void jump(LaneMask wavefronts, const Step& step) {
    if (wavefronts == lanes_) {
      at_ = step.target;
    } else if (wavefronts != 0) {
      parted_ = wavefronts;
      parted_at_ = step.target;
      stop(State::Ready);
    }
  }

  void stop(State state) {
    state_ = state;
    until_ = 0;
  }

  const GroupContext& group_;
  const Launch& launch_;
  Tile& tile_;
  Level* levels_;
  AluState alu_;
  u32 at_;

  std::array<LaneMask, 2> parts_{};  // the lanes of each wavefront that is in the strand
  LaneMask lanes_ = 0;
  LaneMask active_ = 0;
  u32 count_ = 0;

  u32 until_ = kNoStep;  // where the other wavefront waits
  State state_ = State::Ready;
  LaneMask parted_ = 0;  // a wavefront that took a jump alone
  u32 parted_at_ = 0;
};

}  // namespace

void run_tile(const GroupContext& group, Tile& tile, u64 cycles) {
  if (group.sample != nullptr) group.sample->select(tile.first_wavefront);
  const auto ready_at = [&](u32 which) {
    const Wavefront& wavefront = tile.wavefronts[which];
    return wavefront.state == State::Ready ? wavefront.step : kNoStep;
  };
  for (u64 elapsed = 0; elapsed < cycles;) {
    const u32 behind = std::min(ready_at(0), ready_at(1));
    if (behind == kNoStep) return;
    elapsed += Strand(group, tile, behind).run(cycles - elapsed);
  }
  // The one that is behind may be waiting for the other.
  if (const u32 ahead = std::max(ready_at(0), ready_at(1)); ahead != kNoStep) {
    Strand(group, tile, ahead).run(cycles / kLeadersShare);
  }
}

}  // namespace r600cl::sim
