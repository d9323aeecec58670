#include "tests/compiler/ir/launch.h"

#include <algorithm>
#include <bit>

namespace r600cl::test {

void Launch::write_header() {
  compiler::LaunchHeader header{.global_size = work_group_size,
                                .work_dim = 3,
                                .dispatch_work_groups_x = groups,
                                .work_group_size = group_items(),
                                .private_stride = compiler::private_stride(items())};
  for (size_t i = 0; i < 3; ++i) header.dimensions[i].local_size = work_group_size[i];
  header.dimensions[0].work_group_count = groups;
  header.global_size[0] *= groups;
  std::ranges::copy(std::bit_cast<std::array<u32, sizeof header / 4>>(header), constants.begin());
}

}  // namespace r600cl::test
