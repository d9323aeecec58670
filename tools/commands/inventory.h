// The devices that the driver beside this command offers, and the cards behind them.
#pragma once

#include <string>
#include <vector>

#include <CL/cl.h>

#include "tools/common/report.h"

namespace r600cl::tool {

// Makes that driver the only one for this process and its children, whatever is installed.
void use_own_driver();

// Its devices, if any. The driver says on standard error why one that was asked for is missing.
std::vector<cl_device_id> own_devices();

// {"devices": [...], "cards": [...], "problems": [...], "passed_over": [...]}
Json take_inventory();
std::string inventory_text(const Json& inventory);

}  // namespace r600cl::tool
