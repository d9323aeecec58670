// What programs written for AMD's driver ask of a device.
#pragma once

#include <string>

#include "runtime/api/answer.h"
#include "runtime/core/platform.h"

namespace r600cl::runtime {

// "AMD CYPRESS [Cypress]". Programs tune themselves by a search for the name in brackets.
std::string device_name(const Device& device);

// The queries of cl_amd_device_attribute_query. Throws for any other.
void describe_amd_attribute(Device& device, cl_device_info name, const Answer& answer);

}  // namespace r600cl::runtime
