#pragma once

#include "simulator/guest/qemu.h"

namespace r600cl::sim::guest {

// The slot that holds the guest's virtio devices, one to each of its eight functions. Each has a
// stand-in in a second slot, with which `init` keeps it running through a suspend.
class VirtioSlot {
 public:
  explicit VirtioSlot(QemuOptions& qemu) : qemu_(qemu) {
    qemu.add("-device", "pcie-root-port,id=virtio,chassis=1,addr=10,hotplug=off");
    qemu.add("-device", "pcie-root-port,id=stand-ins,chassis=2,addr=11,hotplug=off");
  }

  void add(std::string_view device) {
    qemu_.add("-device", "{},bus=virtio,addr=0.{},multifunction=on", device, functions_);
    qemu_.add("-device", "pci-testdev,bus=stand-ins,addr=0.{},multifunction=on", functions_);
    ++functions_;
  }

 private:
  QemuOptions& qemu_;
  u32 functions_ = 0;
};

}  // namespace r600cl::sim::guest
