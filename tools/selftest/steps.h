// The steps of the self-test. Each adds one feature of the hardware to those before it, so that the
// first failure names the suspect.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "tools/opencl.h"

namespace r600cl::tool {

struct Step {
  std::string_view name;
  std::function<void(cl_device_id)> run;  // throws, saying what went wrong
  bool risky = false;                     // could hang or reset a card
};

std::vector<Step> selftest_steps();

}  // namespace r600cl::tool
