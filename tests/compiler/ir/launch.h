// One dispatch of a function, for the IR's interpreter and for the simulated shader core alike.
#pragma once

#include <array>
#include <vector>

#include "compiler/abi/abi.h"
#include "support/types.h"

namespace r600cl::test {

using Words = std::vector<u32>;

struct Launch {
  std::array<u32, 3> work_group_size{1, 1, 1};
  u32 groups = 1;  // along x
  u32 local_bytes = 0;
  Words constants;  // constant buffer 0
  Words slab;

  u32 group_items() const { return work_group_size[0] * work_group_size[1] * work_group_size[2]; }
  u32 items() const { return groups * group_items(); }

  // Makes the first constants the LaunchHeader of these sizes.
  void write_header();
};

}  // namespace r600cl::test
