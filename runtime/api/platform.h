// What the platform and its devices say of themselves.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <CL/cl.h>

#include "runtime/core/platform.h"

namespace r600cl::runtime {

inline constexpr std::string_view kProfile = "FULL_PROFILE";

inline constexpr cl_version kVersion = CL_MAKE_VERSION(3, 0, 0);

// Commands always run in order, which is one of the orders that an out-of-order queue allows.
inline constexpr cl_command_queue_properties kQueueProperties =
    CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

std::string opencl_version();
std::string extensions(bool with_doubles);
std::vector<cl_name_version> extensions_with_version(bool with_doubles);

cl_name_version name_with_version(std::string_view name, cl_version version);

// Throws if the type is invalid, or if there is no such device.
std::vector<Device*> devices_of_type(cl_device_type type);

}  // namespace r600cl::runtime
