// The calls of optional features and extensions that the device lacks.
#pragma once

#include <CL/cl_icd.h>

namespace r600cl::runtime {

// The loader jumps through a slot unchecked, so each of these gets a function of its own type,
// which fails as the specification says and names the call to the error callback.
void refuse_absent_calls(cl_icd_dispatch& table);

}  // namespace r600cl::runtime
