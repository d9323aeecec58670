#include "simulator/shader/sequencer.h"

#include "simulator/shader/state/fault.h"
#include "simulator/shader/step_units.h"

namespace r600cl::sim {
namespace {

using State = Wavefront::State;
constexpr u32 kNoStep = ~0U;
constexpr u64 kLeadersShare = 16;  // of a turn

// The wavefronts of a tile that are at the same step, for as long as they stay together. Of two
// that have diverged, the one that is behind runs, so that they meet again where their paths join.
// Everything is inlined, which lets the members live in the host's registers.
#pragma clang attribute push([[gnu::always_inline]], apply_to = function(is_member))
template <class Units>
class ConvergedWavefronts {
 public:
  // `at` is the step of one that is ready. Returns the modelled cycles that have passed.
  static u64 run(const WorkGroupContext& work_group, Tile& tile, Units& units, u32 at, u64 cycles) {
    ConvergedWavefronts converged(tile, units, at, cycles, work_group.slowdown);
    const Step* steps = work_group.launch->plan.steps.data();
    Tally::StepCount* step_counts = work_group.tally->steps.data();
    const u64 count = converged.low_ != 0 && converged.high_ != 0 ? 2 : 1;
    while (converged.at_ < converged.until_) {
      const u32 now = converged.at_++;
      step_counts[now].wavefronts += count;
      converged.cycles_left_ -= steps[now].cycles;
      try {
        converged.execute(steps[now], step_counts[now]);
      } catch (Fault& fault) {
        if (!fault.address) fault.address = steps[now].address;
        throw;
      }
    }
    const u64 elapsed = cycles - converged.cycles_left_;
    converged.leave(elapsed);
    return elapsed;
  }

 private:
  ConvergedWavefronts(Tile& tile, Units& units, u32 at, u64 cycles, double slowdown)
      : tile_(tile),
        units_(units),
        levels_(tile.levels.data()),
        at_(at),
        turn_(cycles),
        cycles_left_(cycles),
        slowdown_(slowdown) {
    const auto join = [&](const Wavefront& wavefront) -> LaneMask {
      if (wavefront.state != State::Ready) return 0;
      if (wavefront.step > at_) until_ = wavefront.step;
      if (wavefront.step != at_) return 0;
      first_clock_ = std::max(first_clock_, wavefront.clock);
      return wavefront.lanes;
    };
    low_ = join(tile.wavefronts[0]);
    high_ = join(tile.wavefronts[1]);
    active_ = tile.active & lanes();
  }

  u64 clock() const {
    return first_clock_ + static_cast<i64>(static_cast<double>(turn_ - cycles_left_) * slowdown_);
  }

  void leave(u64 elapsed) {
    assign(tile_.active, active_);
    for (Wavefront& wavefront : tile_.wavefronts) {
      if ((wavefront.lanes & lanes()) == 0) continue;
      wavefront.step = (wavefront.lanes & diverged_) != 0 ? diverged_at_ : at_;
      wavefront.state = state_;
      wavefront.cycles += elapsed;
      wavefront.clock = clock();
    }
  }

  void execute(const Step& step, Tally::StepCount& step_counts) {
    if (step.kind == StepKind::Alu) return run_alu(step);
    switch (step.kind) {
      case StepKind::Fetch:
        if (!count_lanes(step_counts)) return;
        for (u32 i = 0; i < step.count; ++i) units_.fetch(step.first + i, active_);
        return;
      case StepKind::Store:
        if (count_lanes(step_counts)) units_.store(step, active_);
        return;
      case StepKind::ScratchWrite:
        if (count_lanes(step_counts)) units_.write_scratch(step, active_);
        return;
      case StepKind::WaitAck: return units_.wait_for_acknowledgements(step);
      case StepKind::Else: active_ = restored(step, step.level) & ~active_; [[fallthrough]];
      case StepKind::Jump: return branch(step);
      case StepKind::LoopStart: return start_loop(step);
      case StepKind::LoopContinue: levels_[step.loop].continued |= active_; [[fallthrough]];
      case StepKind::LoopBreak:
        levels_[step.loop].running &= ~std::exchange(active_, 0);
        return jump(without_any(levels_[step.loop].running), step);
      case StepKind::LoopEnd: return end_loop(step);
      default: return stop(State::Done);
    }
  }

  // Returns whether any is active.
  bool count_lanes(Tally::StepCount& step_counts) const {
    step_counts.lanes += active_ == kAllLanes ? kLanes : std::popcount(active_);
    return active_ != 0;
  }

  void run_alu(const Step& step) {
    if (step.reads_clock) [[unlikely]]
      units_.show_time(clock());
    if (step.pushes) assign(levels_[step.level].saved, active_);
    const LaneMask failed = active_ != 0 ? units_.run_alu(step, active_) : 0;
    if (step.barrier) {
      tile_.failed |= failed;
      return stop(State::AtBarrier);
    }
    if (step.updates_mask) {
      const LaneMask parked = (failed | tile_.failed) & active_;
      active_ &= ~parked;
      if (step.breaks) levels_[step.loop].running &= ~parked;
      tile_.failed &= ~lanes();
    }
    if (step.pops != 0) active_ = restored(step, step.last_popped());
  }

  void branch(const Step& step) {
    const LaneMask idle = without_any(active_);
    if (idle == 0) return;
    if (step.pops != 0) active_ |= restored(step, step.last_popped()) & idle;
    jump(idle, step);
  }

  void start_loop(const Step& step) {
    Level& loop = levels_[step.loop];
    assign(loop.saved, active_);
    assign(loop.running, active_);
    assign(loop.continued, 0);
    if (active_ != 0) units_.enter(loop, step);
    jump(without_any(active_), step);
  }

  void end_loop(const Step& step) {
    Level& loop = levels_[step.loop];
    active_ |= loop.continued & lanes();
    assign(loop.continued, 0);
    assign(loop.running, active_);
    const LaneMask finished = without_any(active_);
    if (finished == 0) units_.repeat(loop);
    active_ |= loop.saved & finished;
    jump(lanes() & ~finished, step);
    if (cycles_left_ <= 0) stop(State::Ready);
  }

  LaneMask lanes() const { return low_ | high_; }

  // What was active at a push, less the lanes that have left the innermost loop since.
  LaneMask restored(const Step& step, u32 level) const {
    return levels_[level].saved & levels_[step.loop].running & lanes();
  }

  // The lanes of those wavefronts that have no lane in `mask`.
  LaneMask without_any(LaneMask mask) const {
    return ((mask & low_) == 0 ? low_ : 0) | ((mask & high_) == 0 ? high_ : 0);
  }

  // The tile's other wavefront may be using the same mask.
  void assign(LaneMask& mask, LaneMask value) const { mask = (mask & ~lanes()) | value; }

  void jump(LaneMask wavefronts, const Step& step) {
    if (wavefronts == lanes()) {
      at_ = step.target;
    } else if (wavefronts != 0) {
      diverged_ = wavefronts;
      diverged_at_ = step.target;
      stop(State::Ready);
    }
  }

  void stop(State state) {
    state_ = state;
    until_ = 0;
  }

  Tile& tile_;
  Units& units_;
  Level* levels_;
  u32 at_;
  i64 turn_;
  i64 cycles_left_;
  double slowdown_;
  u64 first_clock_ = 0;
  u32 until_ = kNoStep;  // where the other wavefront waits
  LaneMask low_ = 0;     // this and the next: each wavefront's lanes, or 0 if it is elsewhere
  LaneMask high_ = 0;
  LaneMask active_ = 0;
  State state_ = State::Ready;
  LaneMask diverged_ = 0;  // a wavefront that took a jump alone
  u32 diverged_at_ = 0;
};
#pragma clang attribute pop

template <class Units>
void take_turn(const WorkGroupContext& work_group, Tile& tile, u64 cycles) {
  Units units(work_group, tile);
  const auto ready_at = [&](u32 which) {
    const Wavefront& wavefront = tile.wavefronts[which];
    return wavefront.state == State::Ready ? wavefront.step : kNoStep;
  };
  for (u64 elapsed = 0;;) {
    const auto [behind, ahead] = std::minmax({ready_at(0), ready_at(1)});
    // The wavefront that is behind may be spinning on a lock that the other holds, so the other
    // gets a short run at the end of each turn.
    const bool is_over = elapsed >= cycles;
    const u32 at = is_over ? ahead : behind;
    if (at == kNoStep || (is_over && ahead == behind)) return;
    elapsed += ConvergedWavefronts<Units>::run(work_group, tile, units, at,
                                               is_over ? cycles / kLeadersShare : cycles - elapsed);
    if (is_over) return;
  }
}

}  // namespace

void run_tile(const WorkGroupContext& work_group, Tile& tile, u64 cycles) {
  if (work_group.sample == nullptr && work_group.traces == nullptr &&
      work_group.inspector == nullptr)
    return take_turn<DirectUnits>(work_group, tile, cycles);
  take_turn<InstrumentedUnits>(work_group, tile, cycles);
}

}  // namespace r600cl::sim
