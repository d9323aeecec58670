// The devices that the driver beside this command offers, and the cards behind them.
#pragma once

#include <string>

#include "tools/common/report.h"

namespace r600cl::tool {

// Makes that driver the only one for this process and its children, whatever is installed.
void use_own_driver();

// {"devices": [...], "cards": [...], "problems": [...], "passed_over": [...]}
Json take_inventory();
std::string inventory_text(const Json& inventory);

}  // namespace r600cl::tool
