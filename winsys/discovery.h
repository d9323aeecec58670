// Which cards a process gets.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "winsys/device.h"

namespace r600cl::winsys {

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

// Gives the nodes of a new simulated board: sim::open_board.
using BoardMaker = std::function<std::vector<std::unique_ptr<Node>>(const hw::Chip&)>;

// The cards that the entries of R600CL_DEVICE ask for. With no entry, those that are found; a
// simulated CEDAR stands in only on a machine that has no render node at all.
Cards select_cards(const std::vector<std::string>& entries, const BoardMaker& simulate);

}  // namespace r600cl::winsys
