// Copies and fills, for CP_DMA and for the DMA engine. They throw Refusal.
#pragma once

#include "simulator/processor/clock.h"
#include "simulator/processor/options.h"
#include "simulator/processor/submission.h"

namespace r600cl::sim {

class Transfers {
 public:
  Transfers(const hw::Chip& chip, const Options& options, const Submission& submission,
            Clock& clock)
      : chip_(chip), options_(options), submission_(submission), clock_(clock) {}

  void copy(u64 source, AddressRange destination);
  void fill(u32 value, AddressRange destination);

  // Four or eight aligned bytes, written so that a thread that sees them sees all earlier writes.
  void store(u64 value, AddressRange destination);

  // Carries out a whole submission to the DMA engine.
  void run_dma_ring();

 private:
  Window to_write(AddressRange range) const;
  void take_time(u64 bytes, u32 passes, bool all_in_vram);

  const hw::Chip& chip_;
  const Options& options_;
  const Submission& submission_;
  Clock& clock_;
};

}  // namespace r600cl::sim
