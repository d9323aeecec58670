// What the platform and its devices say of themselves.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <CL/cl.h>

#include "runtime/core/platform.h"

namespace r600cl::runtime {

inline constexpr std::string_view kProfile = "FULL_PROFILE";

std::string opencl_version();
std::string extensions();

// Throws if the type is invalid, or if there is no such device.
std::vector<Device*> devices_of_type(cl_device_type type);

// NULL stands for our platform.
void check_platform(cl_platform_id platform);

}  // namespace r600cl::runtime
