// The two ways in which the sequencer hands a tile's steps to the units. It is compiled for each,
// so the usual one pays nothing for the other.
#pragma once

#include "simulator/shader/sequencer.h"
#include "simulator/shader/units/fetch.h"
#include "simulator/shader/units/scratch.h"
#include "simulator/shader/units/store.h"

namespace r600cl::sim {

#pragma clang attribute push([[gnu::always_inline]], apply_to = function(is_member))
// Hands steps straight to the units.
class DirectUnits {
 public:
  DirectUnits(const WorkGroupContext& work_group, Tile& tile)
      : launch_(*work_group.launch),
        tile_(tile),
        alu_{.launch = work_group.launch,
             .registers = tile.frame.at(0),
             .lds = work_group.lds,
             .sample = work_group.sample} {}

  // Returns the lanes that fail a test.
  LaneMask run_alu(const Step& step, LaneMask active) {
    start_clause(active);
    const MicroOp* op = launch_.plan.micro_ops_of(step).data();
    for (const MicroOp* end = op + step.count; op != end; op += op->covered)
      run_micro_op(*op, alu_);
    return alu_.failed & active;
  }

  void fetch(u32 number, LaneMask active) {
    if (launch_.fetches[number].bound) [[likely]] {
      return fetch_from_buffer(launch_, number, alu_.registers, active);
    }
    const FetchStep& step = launch_.plan.fetches[number];
    std::visit(Overloaded{[&](const hw::VertexFetch&) {
                            fetch_from_buffer(launch_, number, alu_.registers, active);
                          },
                          [&](const hw::TextureFetch&) {
                            fetch_from_texture(launch_, step, alu_.registers, active);
                          },
                          [&](const hw::ScratchRead&) {
                            read_scratch(launch_, step, tile_.frame, active);
                          }},
               step.instruction);
  }

  void store(const Step& step, LaneMask active) { write_to_rat(launch_, store_of(step, active)); }

  void write_scratch(const Step& step, LaneMask active) {
    sim::write_scratch(launch_, launch_.plan.scratch_writes[step.first], tile_.frame, active);
  }

  void show_time(u64 clock) { write_clock(tile_.frame, launch_.options.faults.clock ? 0 : clock); }
  void wait_for_acknowledgements(const Step&) {}
  void enter(Level&, const Step&) {}
  void repeat(Level&) {}

 protected:
  void start_clause(LaneMask active) {
    alu_.active = active;
    alu_.failed = 0;
  }

  Store store_of(const Step& step, LaneMask active) const {
    const StoreStep& write = launch_.plan.stores[step.first];
    return {write, alu_.registers + write.index, alu_.registers + write.data, active};
  }

  const Launch& launch_;
  Tile& tile_;
  AluState alu_;
};

// The same by way of the sample, the traces or the inspector, whichever the work-group has.
class InstrumentedUnits : DirectUnits {
 public:
  InstrumentedUnits(const WorkGroupContext& work_group, Tile& tile)
      : DirectUnits(work_group, tile),
        traces_(work_group.traces),
        inspector_(work_group.inspector) {
    if (work_group.sample != nullptr) work_group.sample->select(tile.first_wavefront);
  }

  LaneMask run_alu(const Step& step, LaneMask active) {
    if (alu_.sample != nullptr) alu_.sample->start_clause();
    if (inspector_ == nullptr) return DirectUnits::run_alu(step, active);
    start_clause(active);
    inspector_->run_alu(tile_, launch_.plan.micro_ops_of(step), alu_);
    return alu_.failed & active;
  }

  void fetch(u32 number, LaneMask active) {
    const BufferFetch& buffer = launch_.fetches[number];
    if (alu_.sample != nullptr)
      alu_.sample->note_fetch(buffer, alu_.registers + buffer.indices, active);
    for_each_trace(active, [&](WavefrontTrace& trace, LaneMask lanes) {
      trace.note_fetch(launch_, number, alu_.registers, lanes);
    });
    if (inspector_ == nullptr) return DirectUnits::fetch(number, active);
    inspector_->fetch(tile_, number, active);
  }

  void store(const Step& step, LaneMask active) {
    for_each_trace(active, [&](WavefrontTrace& trace, LaneMask lanes) {
      trace.note_store(launch_, store_of(step, active), lanes);
    });
    if (inspector_ == nullptr) return DirectUnits::store(step, active);
    inspector_->store(tile_, store_of(step, active));
  }

  void write_scratch(const Step& step, LaneMask active) {
    if (inspector_ == nullptr) return DirectUnits::write_scratch(step, active);
    inspector_->write_scratch(tile_, launch_.plan.scratch_writes[step.first], active);
  }

  void show_time(u64 clock) {
    DirectUnits::show_time(clock);
    if (inspector_ != nullptr) inspector_->show_time(tile_, clock);
  }

  void wait_for_acknowledgements(const Step& step) {
    if (inspector_ != nullptr) inspector_->wait_for_acknowledgements(tile_, step.count);
  }

  void enter(Level& loop, const Step& start) {
    if (inspector_ == nullptr) return;
    loop.iterations_left = launch_.loop_counts[start.first];
    repeat(loop);
  }

  void repeat(Level& loop) {
    if (inspector_ != nullptr) inspector_->start_iteration(loop);
  }

 private:
  template <class Note>
  void for_each_trace(LaneMask active, Note note) const {
    if (traces_ == nullptr) return;
    for (u32 number = tile_.first_wavefront; const Wavefront& wavefront : tile_.wavefronts) {
      if ((active & wavefront.lanes) != 0) note(traces_[number], active & wavefront.lanes);
      ++number;
    }
  }

  WavefrontTrace* traces_;
  Inspector* inspector_;
};
#pragma clang attribute pop

}  // namespace r600cl::sim
