// Which cards a process gets.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "winsys/device.h"

namespace r600cl::winsys {

// Without firmware, Debian's kernel does not take the card at all.
inline constexpr std::string_view kNoRenderNode =
    "There is no render node in /dev/dri. If the machine has a card, install the package "
    "firmware-amd-graphics and boot without nomodeset; `dmesg | grep radeon` gives the kernel's "
    "reason.";

struct Cards {
  std::vector<std::shared_ptr<Device>> devices;
  std::vector<std::string> problems;     // cards of ours that cannot be used: cause and remedy
  std::vector<std::string> passed_over;  // a sentence for each GPU that is not one of ours

  bool machine_has_gpu() const {
    return !devices.empty() || !problems.empty() || !passed_over.empty();
  }
};

// Looks at every render node, in the order of their numbers.
Cards find_cards();

// The chip that an entry of R600CL_DEVICE simulates; null for any other entry.
const hw::Chip* simulated_chip(const std::string& entry);

// A sentence for each entry of R600CL_DEVICE that is neither drm nor sim:CHIP.
std::vector<std::string> mistakes_in(const std::vector<std::string>& entries);

// Gives the nodes of a new simulated board: sim::open_board.
using BoardMaker = std::function<std::vector<std::unique_ptr<Node>>(const hw::Chip&)>;

// The cards that the entries of R600CL_DEVICE ask for. With no entry, those that are found; a
// simulated CEDAR stands in only on a machine that has no render node at all. Mistyped entries
// are problems if no card is left, and otherwise go to standard error.
Cards select_cards(const std::vector<std::string>& entries, const BoardMaker& simulate);

}  // namespace r600cl::winsys
