#include "tests/runtime/faults/resets.h"

#include <CL/cl_ext.h>
#include <gtest/gtest.h>

#include "runtime/gpu/pm4/command_stream.h"
#include "tests/harness/opencl.h"
#include "winsys/discovery.h"

namespace r600cl::test {

bool is_apu(cl_device_id device) {
  return hw::find_chip(query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_PCIE_ID_AMD))->is_apu;
}

void reset_behind_the_drivers_back() {
  using namespace runtime;
  static const winsys::Cards kCards = winsys::find_cards();
  for (const auto& device : kCards.devices) {
    const auto target =
        std::make_shared<winsys::BufferObject>(*device, 2 * kMiB, winsys::Placement::Gtt);
    CommandStream stream;
    while (stream.words_left() > 16) {
      stream.emit(pm4::CpDma{.bytes = pm4::CpDma::kMaxBytes, .fill = true, .sync = true});
      stream.relocate(target, Usage::Write);
    }
    const u32 resets = device->reset_count();
    device->submit(stream.words(), stream.relocations());
    target->wait_idle();
    ASSERT_GT(device->reset_count(), resets);
  }
}

}  // namespace r600cl::test
