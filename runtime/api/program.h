#pragma once

#include "runtime/core/program.h"

namespace r600cl::runtime {

// The index in the context of a device that must be one of the program's.
size_t checked_program_device(const Program& program, cl_device_id handle);

}  // namespace r600cl::runtime
