// The transport between QEMU and the card: x-pci-proxy-dev, which sends each access to a socket. It
// serves one processor only, and lacks two things:
//
// - Its interrupts need KVM. So an MSI is written to the guest's bus through QEMU's test protocol.
// - VRAM would be slow through the socket. So the aperture is a range of the guest's RAM that Linux
//   is told to leave alone, and that the card maps too. BAR 0 is hidden from QEMU, and fixed there
//   for Linux.
#pragma once

#include "simulator/guest/qemu.h"
#include "simulator/pci/card.h"

namespace r600cl::sim::guest {

class Proxy final : pci::Bus {
 public:
  Proxy(const hw::Chip& chip, const Options& options);

  // Gives the machine its RAM and the card.
  void plug_into(QemuOptions& qemu);

  // Answers accesses until QEMU ends.
  void serve();

  const pci::Card& card() const { return card_; }

 private:
  void map(u64 address, Memory view) override;
  void interrupt(u32 address, u32 data) override;

  u32 read_config(u32 offset, u32 bytes) const;

  File ram_ = File::in_memory();
  File rom_;
  Channel accesses_;
  Channel interrupts_;
  bool qemu_has_probed_ = false;
  pci::Card card_;
};

}  // namespace r600cl::sim::guest
