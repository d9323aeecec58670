#pragma once

#include <string>
#include <vector>

#include "hardware/family.h"

namespace r600cl::tool {

// Throws UsageError, which names the valid chips.
const hw::Chip& named_chip(const std::string& name);

// The entries of R600CL_DEVICE. Throws UsageError if one is mistyped.
const std::vector<std::string>& wanted_devices();

// The named chip; with no name, that of the first device that the driver would offer, or CEDAR.
const hw::Chip& chosen_chip(const std::string& name);

}  // namespace r600cl::tool
