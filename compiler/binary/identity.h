#pragma once

#include <string_view>

namespace r600cl::compiler {

// Sixteen hexadecimal digits that change whenever the compiler does. Part of CL_DRIVER_VERSION.
std::string_view identity();

}  // namespace r600cl::compiler
