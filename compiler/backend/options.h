#pragma once

#include <cstdint>
#include <span>

#include "compiler/abi/abi.h"
#include "compiler/abi/program.h"
#include "compiler/backend/controls.h"
#include "hardware/family.h"

namespace r600cl::backend {

struct Options {
  hw::Family family{};
  // The largest work-group to serve: the product of reqd_work_group_size, if there is one.
  uint32_t max_work_group_size = compiler::kMaxWorkGroupSize;
  // Tells which parameters the runtime can check before it chooses a variant.
  std::span<const compiler::Argument> arguments;
  Controls controls;
};

}  // namespace r600cl::backend
