// The simulated card as a PCI device, for Linux's own radeon driver. A transport brings it the
// processor's accesses, from one thread.
//
// A register that is not given a meaning here reads back what was written. That serves for the
// display, the clocks and the loading of firmware.
#pragma once

#include "simulator/pci/dma_ring.h"
#include "simulator/pci/graphics_ring.h"

namespace r600cl::sim::pci {

class Card {
 public:
  Card(const hw::Chip& chip, Options options, Bus& bus);

  u32 read_config(u32 offset, u32 bytes) const { return units_.config.read(offset, bytes); }
  void write_config(u32 offset, u32 bytes, u32 value);

  // What BAR 0 shows.
  Memory aperture() const { return units_.memory.vram().first(hw::mmio::kApertureBytes); }

  // Dwords at addresses of the bus. Outside BAR 2, reads give zero and writes are dropped.
  u32 read(u64 address);
  void write(u64 address, u32 value);

  Statistics statistics() const { return graphics_.statistics(); }

 private:
  std::optional<u32> register_at(u64 address) const;

  SharedUnits units_;
  GraphicsRing graphics_{units_};
  std::array<DmaRing, hw::mmio::kDmaEngineCount> dma_{{{units_, 0}, {units_, 1}}};
};

}  // namespace r600cl::sim::pci
