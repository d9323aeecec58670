// A GPU in the shim's machine.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simulator/drm/card.h"
#include "winsys/node.h"

namespace r600cl::sim::shim {

// What a real machine may hold in place of a working card. An entry of R600CL_SHIM_CHIPS names one
// after a colon: "cedar:old-kernel".
enum class Condition : u8 {
  Working,
  Desktop,         // it works, and a display buffer is pinned in the middle of its VRAM
  Forbidden,       // the user may not open it
  OldLinux,        // radeon 2.49
  NoAcceleration,  // as without firmware
  NoDriver,        // on the bus, but without a node
  NoSysfs,         // as in some containers
  OtherDriver,
  OtherGeneration,
  OtherVendor,
};

struct Slot {
  Slot(const hw::Chip& chip, const Options& options, Condition its_condition);

  u16 pci_vendor() const;
  u16 pci_id() const;
  std::unique_ptr<winsys::Node> open() const;

  std::shared_ptr<Card> card;
  Condition condition;
};

// Logs the entries that make no sense, and leaves them out.
std::vector<Slot> fill_slots(const std::vector<std::string>& entries, const Options& options);

}  // namespace r600cl::sim::shim
