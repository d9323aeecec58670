#pragma once

#include "simulator/shader/state/dispatch.h"

namespace r600cl::sim::pci {

// All that the card knows of the machine that it is plugged into. Any thread may call.
class Bus {
 public:
  virtual ~Bus() = default;

  // Replaces the whole pages of `view` with the machine's memory from `address` on.
  virtual void map(u64 address, Memory view) = 0;

  // Delivers a message-signalled interrupt, without waiting for the machine.
  virtual void interrupt(u32 address, u32 data) = 0;
};

}  // namespace r600cl::sim::pci
