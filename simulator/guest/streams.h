// Connects the standard streams of the guest's command to ours, through virtio serial ports.
#pragma once

#include <array>
#include <optional>

#include "simulator/guest/virtio.h"

namespace r600cl::sim::guest {

class Streams {
 public:
  void plug_into(QemuOptions& qemu, VirtioSlot& slot);

  // Copies until the command has ended and all its output is out, and gives its status. Gives
  // nothing if the guest ends first.
  std::optional<int> relay();

 private:
  // In the order of the ports, which `init` knows too.
  enum Port : u8 { kInput, kOutput, kErrors, kResult, kPortCount };

  std::array<Channel, kPortCount> ports_;
};

}  // namespace r600cl::sim::guest
