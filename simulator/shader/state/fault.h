// How a broken rule gets from the lane that broke it to the dispatch's outcome.
#pragma once

#include <optional>
#include <string>

#include "hardware/isa/rules.h"
#include "support/types.h"

namespace r600cl::sim {

// Thrown. Each level that it passes adds what it knows of the location.
struct Fault {
  hw::Rule rule;
  std::string detail;
  std::optional<u32> item{};     // the ALU group or fetch within its clause
  std::optional<u32> address{};  // of the CF instruction
};

}  // namespace r600cl::sim
