#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "compiler/binary/abi.h"
#include "hardware/family.h"

namespace r600cl::backend {

struct Options {
  hw::Family family{};
  // The largest work-group to serve: the product of reqd_work_group_size, if there is one.
  uint32_t max_group_size = compiler::kMaxGroupSize;
  // If set, receives the IR after each pass, under a heading.
  std::function<void(std::string_view)> dump;
};

}  // namespace r600cl::backend
