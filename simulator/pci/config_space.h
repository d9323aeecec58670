// The card's PCI configuration space: its identity, three BARs, MSI and power management.
#pragma once

#include <array>
#include <mutex>

#include "hardware/family.h"
#include "simulator/pci/bus.h"

namespace r600cl::sim::pci {

// A display controller that is not VGA, so that no firmware or console takes an interest.
inline constexpr u32 kClassCode = 0x038000;

// Any thread may call.
class ConfigSpace {
 public:
  ConfigSpace(const hw::Chip& chip, Bus& bus);

  // An access has up to four bytes. Past the end, reads give zero and writes are dropped.
  u32 read(u32 offset, u32 bytes) const;
  void write(u32 offset, u32 bytes, u32 value);

  u64 registers_address() const;
  bool is_powered() const;
  std::string allowed_rule() const;  // see support/guest_card.h

  // Sends the message that the driver has set up, if it has.
  void interrupt() const;

 private:
  struct Byte {
    u8 value = 0;
    u8 writable = 0;
  };

  void define(u32 offset, u32 bytes, u32 value, u32 writable = 0);

  Bus& bus_;
  mutable std::mutex mutex_;
  std::array<Byte, 256> bytes_;
};

}  // namespace r600cl::sim::pci
