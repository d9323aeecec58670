// What the driver makes of answers that no simulated board gives.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <radeon_drm.h>

#include "runtime/gpu/gpu.h"
#include "tests/simulator/device/rig.h"

namespace r600cl::test {
namespace {

struct Answers {
  u64 vram_bytes = kGiB;
  u64 gart_bytes = 1021 * kMiB;
  u64 ticks = 0;
};

class AlteredNode final : public winsys::Node {
 public:
  AlteredNode(std::unique_ptr<Node> card, const Answers& answers)
      : card_(std::move(card)), answers_(answers) {}

  int ioctl(unsigned long request, void* argument) noexcept override {
    const int result = card_->ioctl(request, argument);
    if (request == DRM_IOCTL_RADEON_GEM_INFO) {
      static_cast<drm_radeon_gem_info*>(argument)->vram_size = answers_.vram_bytes;
      static_cast<drm_radeon_gem_info*>(argument)->gart_size = answers_.gart_bytes;
    } else if (request == DRM_IOCTL_RADEON_INFO) {
      const auto& info = *static_cast<drm_radeon_info*>(argument);
      if (info.request == RADEON_INFO_TIMESTAMP)
        *reinterpret_cast<u64*>(info.value) = answers_.ticks;
    }
    return result;
  }
  int map(u64, size_t, void**) noexcept override { return -EINVAL; }
  void unmap(void*, size_t) noexcept override {}

 private:
  std::unique_ptr<Node> card_;
  const Answers& answers_;
};

class Altered : public testing::Test {
 protected:
  std::shared_ptr<winsys::Device> open() const {
    return std::make_shared<winsys::Device>(
        std::make_unique<AlteredNode>(rig.another_client(), answers), "/dev/dri/renderD128");
  }

  Rig rig{"cayman"};
  Answers answers;
};

TEST_F(Altered, TheLargestAllocationIsAQuarterOfTheMemoryAndFitsTheGart) {
  struct Case {
    u64 vram, gart, memory, largest;
  };
  for (const Case& mib : {Case{512, 1021, 512, 256},
                          {2048, 1021, 2048, 768},
                          {3584, 1021, 3584, 896},
                          {2048, 253, 896, 224},
                          {2048, 2045, 2048, 1024}}) {
    answers = {mib.vram * kMiB, mib.gart * kMiB};
    const runtime::GpuFacts facts = runtime::Gpu(open()).facts();
    EXPECT_EQ(facts.memory_bytes, mib.memory * kMiB);
    EXPECT_EQ(facts.largest_allocation, mib.largest * kMiB);
    EXPECT_LT(facts.largest_allocation, facts.largest_object);
  }
}

TEST_F(Altered, TimeGoesOnWhenTheCounterStartsAgain) {
  constexpr u64 kMillisecond = 27'000;
  const auto device = open();
  winsys::Clock& clock = device->clock();
  answers.ticks = 900 * kMillisecond;
  const u64 before = clock.now_ns();
  EXPECT_EQ(before, 900'000'000);

  answers.ticks = 5 * kMillisecond;
  const u64 queued = clock.now_ns();
  answers.ticks = 8 * kMillisecond;
  EXPECT_GT(queued, before);
  EXPECT_EQ(clock.time_of(7 * kMillisecond), queued + 2'000'000);
  EXPECT_EQ(clock.time_of(899 * kMillisecond), 899'000'000);  // of a command that ran before
  EXPECT_EQ(clock.now_ns(), queued + 3'000'000);
}

TEST(ApuClock, IsThatOfACommonBoardAsLinuxGivesNone) {
  const Rig rig("palm");
  u32 khz = 1;
  drm_radeon_info question{.request = RADEON_INFO_MAX_SCLK, .value = reinterpret_cast<u64>(&khz)};
  ASSERT_EQ(rig.device().request(DRM_IOCTL_RADEON_INFO, &question), 0);
  EXPECT_EQ(khz, 0);
  EXPECT_EQ(rig.device().info().engine_khz, 492'000);
}

}  // namespace
}  // namespace r600cl::test
