// The simulated Linux driver has the real one's limits.

#include <cstring>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <radeon_drm.h>

#include "tests/simulator/device/stream.h"

namespace r600cl::test {
namespace {

using testing::HasSubstr;
using winsys::BufferObject;
using winsys::Placement;

constexpr u32 kVram = RADEON_GEM_DOMAIN_VRAM;
constexpr u32 kGtt = RADEON_GEM_DOMAIN_GTT;

int submit_listing(const Rig& rig, std::initializer_list<const BufferObject*> objects) {
  std::vector<winsys::Relocation> table;
  for (const BufferObject* object : objects) table.push_back(object->relocation(false));
  return rig.submit(std::array{hw::pm4::kFiller}, table);
}

u64 bytes_moved_by(const Rig& rig, std::initializer_list<const BufferObject*> objects) {
  const u64 before = rig.device().bytes_moved();
  EXPECT_EQ(submit_listing(rig, objects), 0);
  return rig.device().bytes_moved() - before;
}

int error_of_creating(const Rig& rig, u64 bytes, Placement placement) {
  try {
    const BufferObject object(rig.device(), bytes, placement);
    return 0;
  } catch (const winsys::DrmError& error) {
    return error.error_number();
  }
}

TEST(Memory, HasTheSizesOfTheBoard) {
  const Rig rig("cayman");
  const winsys::DeviceInfo& info = rig.device().info();
  EXPECT_EQ(info.vram_bytes, 2 * kGiB);
  EXPECT_THAT(info.gart_bytes, testing::AllOf(testing::Gt(1000 * kMiB), testing::Lt(kGiB)));
  EXPECT_THAT(info.visible_vram_bytes,
              testing::AllOf(testing::Gt(200 * kMiB), testing::Lt(256 * kMiB)));
}

TEST(Memory, HoldsNoObjectLargerThanTheGart) {
  const Rig rig("cayman");
  const u64 gart = rig.device().info().gart_bytes;
  for (const Placement placement : {Placement::Vram, Placement::Gtt}) {
    EXPECT_EQ(error_of_creating(rig, gart, placement), 0);
    EXPECT_EQ(error_of_creating(rig, gart + 1, placement), ENOMEM);
    EXPECT_EQ(error_of_creating(rig, ~u64{0}, placement), ENOMEM);
    EXPECT_EQ(error_of_creating(rig, 0, placement), EINVAL);
  }
}

TEST(Memory, PutsInGttWhatVramCannotHold) {
  const Rig rig("cedar");
  const auto large = rig.vram(600 * kMiB);
  EXPECT_EQ(rig.domain_of(large), kGtt);
  EXPECT_EQ(submit_listing(rig, {&large}), 0);
}

TEST(Memory, EvictsTheObjectLongestUnusedAndBringsItBackWhole) {
  Rig rig("cedar");
  Stream stream(rig);
  const auto first = rig.vram(120 * kMiB);
  const auto the_rest = rig.vram(240 * kMiB);
  const auto second = rig.vram(120 * kMiB);
  stream.copy(stream.data, second, {.bytes = 64, .sync = true}).run();
  EXPECT_EQ(submit_listing(rig, {&first, &the_rest}), 0);
  const auto third = rig.vram(120 * kMiB);
  EXPECT_EQ(rig.domain_of(first), kVram);
  EXPECT_EQ(rig.domain_of(second), kGtt);

  const auto target = rig.gtt();
  stream.copy(second, target, {.bytes = 64, .sync = true}).run();
  EXPECT_EQ(rig.domain_of(second), kVram);
  EXPECT_EQ(words_of(target)[15], 15);
}

TEST(Memory, NeedsOneContiguousRangeOfVram) {
  const Rig rig("cedar");
  const auto large = rig.vram(300 * kMiB);
  auto spacer = rig.vram(250 * kMiB);
  const auto middle = rig.vram(kMiB);
  spacer = {};
  ASSERT_EQ(rig.domain_of(large), kGtt);
  EXPECT_EQ(submit_listing(rig, {&middle, &large}), 0);
  EXPECT_EQ(rig.domain_of(large), kGtt);
  EXPECT_EQ(submit_listing(rig, {&large}), 0);
  EXPECT_EQ(rig.domain_of(large), kVram);
}

TEST(Memory, EvictsInVainForAnObjectThatCanNeverFit) {
  const Rig rig("cedar");
  const auto large = rig.vram(600 * kMiB);
  const auto bystander = rig.vram(300 * kMiB);
  EXPECT_EQ(bytes_moved_by(rig, {&large}), bystander.size());
  EXPECT_EQ(rig.domain_of(bystander), kGtt);
}

TEST(Memory, LeavesAnObjectThatIsListedForBothDomainsWhereItIs) {
  const Rig rig("cedar");
  const BufferObject first(rig.device(), 300 * kMiB, Placement::VramOrGtt);
  const auto second = rig.vram(300 * kMiB);
  EXPECT_EQ(bytes_moved_by(rig, {&first}), 0);
  EXPECT_EQ(rig.domain_of(first), kGtt);
}

TEST(Memory, RefusesASubmissionWhoseObjectsDoNotFitTogether) {
  const Rig rig("cedar");
  const auto a = rig.vram(450 * kMiB);
  const auto b = rig.vram(600 * kMiB);
  const auto c = rig.vram(600 * kMiB);
  EXPECT_EQ(submit_listing(rig, {&a}), 0);
  EXPECT_EQ(submit_listing(rig, {&a, &b, &c}), -ENOMEM);
  EXPECT_EQ(submit_listing(rig, {&a, &b}), 0);
  EXPECT_EQ(submit_listing(rig, {&a, &c}), 0);
}

TEST(Memory, MovesAMappedObjectToWhereTheCpuSeesIt) {
  const Rig rig("cypress");
  auto small = rig.vram(100 * kMiB);
  auto large = rig.vram(300 * kMiB);
  small.map();
  large.map();
  EXPECT_EQ(rig.domain_of(small), kVram);
  EXPECT_EQ(rig.domain_of(large), kGtt);
}

TEST(Memory, StrictModeRefusesToMapADiscreteCardsVram) {
  Rig discrete("cedar", strict());
  EXPECT_THROW(discrete.vram(kMiB).map(), winsys::DrmError);
  EXPECT_THAT(discrete.take_reports(), HasSubstr("mapped-vram"));
  EXPECT_NO_THROW(Rig("palm", strict()).vram(kMiB).map());
}

TEST(Memory, StartsAsGarbageInStrictMode) {
  const Rig rig("cedar", strict());
  BufferObject object(rig.device(), 1, Placement::Gtt);
  EXPECT_NE(*object.map(), std::byte{0});
}

TEST(Memory, LastsWhileQueuedWorkOrAMappingNeedsIt) {
  Rig rig;
  Stream stream(rig);
  const auto target = rig.gtt();
  stream.set_up().bind().dispatch(2000).copy(stream.constants, target, {.bytes = 4}).submit();
  stream.constants = {};
  stream.code = {};
  target.wait_idle();
  EXPECT_EQ(words_of(target)[0], Stream::kAddend);

  winsys::Node& node = rig.device().node();
  drm_radeon_gem_mmap where{.handle = stream.data.handle()};
  void* address = nullptr;
  ASSERT_EQ(node.ioctl(DRM_IOCTL_RADEON_GEM_MMAP, &where), 0);
  EXPECT_EQ(node.map(where.addr_ptr, 2 * winsys::kPageBytes, &address), -EINVAL);
  ASSERT_EQ(node.map(where.addr_ptr, winsys::kPageBytes, &address), 0);
  stream.data = {};
  EXPECT_EQ(static_cast<u32*>(address)[100], 100);
  node.unmap(address, winsys::kPageBytes);
}

TEST(Memory, GoesBackWhenItsHandleIsClosed) {
  const Rig rig;
  const u64 pinned = rig.device().bytes_in(winsys::Domain::Vram);
  const auto in_use = [&] { return rig.device().bytes_in(winsys::Domain::Vram) - pinned; };
  auto object = rig.vram(kMiB + 1);
  EXPECT_EQ(in_use(), kMiB + winsys::kPageBytes);
  EXPECT_EQ(submit_listing(rig, {&object}), 0);
  object.wait_idle();
  object = {};
  EXPECT_EQ(in_use(), 0);
}

TEST(Handles, BelongToOneClient) {
  const Rig rig;
  const auto object = rig.gtt();
  drm_radeon_gem_wait_idle wait{.handle = object.handle()};
  EXPECT_EQ(rig.another_client()->ioctl(DRM_IOCTL_RADEON_GEM_WAIT_IDLE, &wait), -ENOENT);
}

TEST(CommandBuffer, IsAtMostLinuxsPool) {
  Rig rig;
  std::vector<u32> words(262144, hw::pm4::kFiller);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(rig.submit(words, {}), 0);
  words.push_back(hw::pm4::kFiller);
  EXPECT_EQ(rig.submit(words, {}), -EINVAL);
  EXPECT_EQ(rig.submit({}, {}), -EINVAL);
}

}  // namespace
}  // namespace r600cl::test
