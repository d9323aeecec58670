#pragma once

#include "simulator/pci/interrupt_ring.h"
#include "simulator/pci/semaphores.h"
#include "simulator/processor/options.h"

namespace r600cl::sim::pci {

// The parts of the card that all its rings use.
struct SharedUnits {
  SharedUnits(const hw::Chip& its_chip, Options its_options, Bus& bus)
      : chip(its_chip),
        options(std::move(its_options)),
        config(chip, bus),
        memory(chip, registers, bus) {}

  const hw::Chip& chip;
  const Options options;
  ConfigSpace config;
  RegisterBank registers;
  AddressSpace memory;
  InterruptRing interrupts{registers, memory, config};
  Semaphores semaphores;
};

}  // namespace r600cl::sim::pci
