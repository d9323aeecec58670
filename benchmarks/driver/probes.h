// What is measured inside one process, on whichever driver the loader finds.
#pragma once

#include <map>
#include <string>

namespace r600cl::bench {

using Figures = std::map<std::string, double>;  // times are in seconds

Figures probe();

}  // namespace r600cl::bench
