// Tests and benchmarks reach OpenCL through the same thin layer as the r600cl command.
#pragma once

#include "tools/opencl/session.h"

namespace r600cl::test {
using namespace opencl;
}
