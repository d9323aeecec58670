// Where Linux puts our objects.
#include <gtest/gtest.h>

#include "runtime/gpu/pm4/command_stream.h"
#include "winsys/discovery.h"

namespace r600cl::runtime {
namespace {

TEST(Placement, ASmallObjectInTheMiddleOfTheGartDoesNotShutOutALargeOne) {
  const winsys::Cards cards = winsys::find_cards();
  const winsys::Device& device = *cards.devices.at(0);
  const auto create = [&](u64 bytes) {
    return std::make_shared<winsys::BufferObject>(device, bytes, winsys::Placement::Gtt);
  };
  const u64 half = device.info().gart_bytes / 2;
  const auto spacer = create(half);
  const auto small = create(kMiB);
  const auto large = create(half + 8 * kMiB);

  // The large one pushed the others out. This brings the small one back behind the spacer.
  CommandStream stream;
  const auto fill = [&](const SharedObject& object, u32 value) {
    stream.emit(pm4::CpDma{.source = value, .bytes = sizeof value, .fill = true, .sync = true});
    stream.relocate(object, Usage::Write);
  };
  fill(spacer, 1);
  fill(small, 1);
  stream.pad();
  stream.submit(device);

  stream.clear();
  fill(small, 2);
  fill(large, 3);
  stream.pad();
  EXPECT_THROW(device.submit(stream.words(), stream.relocations()), winsys::DrmError);
  stream.submit(device);
  large->wait_idle();
  for (const auto& [object, value] : {std::pair(small, 2), std::pair(large, 3)}) {
    object->map();
    EXPECT_EQ(object->mapping()[0], std::byte(value));
  }
}

TEST(Placement, NorDoesALargerOne) {
  const winsys::Cards cards = winsys::find_cards();
  const winsys::Device& device = *cards.devices.at(0);
  const auto create = [&](u64 mib) {
    return std::make_shared<winsys::BufferObject>(device, mib * kMiB, winsys::Placement::Gtt);
  };
  const auto smaller = create(400);
  create(1000);  // pushes it out
  const auto spacer = create(250);
  const auto larger = create(500);

  CommandStream stream;
  stream.emit(pm4::CpDma{.bytes = sizeof(u32), .sync = true});
  stream.relocate(larger, Usage::Read);
  stream.relocate(smaller, Usage::Write);
  stream.pad();
  EXPECT_THROW(device.submit(stream.words(), stream.relocations()), winsys::DrmError);
  EXPECT_NO_THROW(stream.submit(device));
}

}  // namespace
}  // namespace r600cl::runtime
