#pragma once

#include <mutex>

#include "simulator/pci/address_space.h"
#include "simulator/pci/config_space.h"

namespace r600cl::sim::pci {

// Tells the driver of an event: an entry in a ring in memory, then an interrupt.
class InterruptRing {
 public:
  InterruptRing(RegisterBank& registers, const AddressSpace& memory, const ConfigSpace& config)
      : registers_(registers), memory_(memory), config_(config) {}

  // Any thread may call.
  void raise(hw::mmio::InterruptSource source);

 private:
  RegisterBank& registers_;
  const AddressSpace& memory_;
  const ConfigSpace& config_;
  std::mutex mutex_;
};

}  // namespace r600cl::sim::pci
