// Hangs are declared, and the card is reset, as by Linux.

#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <radeon_drm.h>

#include "tests/simulator/device/stream.h"

namespace r600cl::test {
namespace {

using testing::HasSubstr;

class Hang : public testing::Test {
 protected:
  void await_report() {
    while (rig.take_reports().empty()) std::this_thread::yield();
  }

  int wait_once(const winsys::BufferObject& object) const {
    drm_radeon_gem_wait_idle wait{.handle = object.handle()};
    return rig.device().node().ioctl(DRM_IOCTL_RADEON_GEM_WAIT_IDLE, &wait);
  }

  Rig rig{"cedar", {.lockup_ms = 5}};
  Stream endless{rig, Stream::Shader::Endless};
  Stream good{rig};
};

TEST_F(Hang, EndsOnlyWhenACallBlocksAndThenItsWaitSucceeds) {
  ASSERT_EQ(endless.launch().finish().submit(), 0);
  await_report();
  EXPECT_TRUE(endless.fence.is_busy());
  EXPECT_EQ(rig.device().reset_count(), 0);

  int answer = wait_once(endless.fence);
  if (answer == -EBUSY) answer = wait_once(endless.fence);  // it began just before the lockup
  EXPECT_EQ(answer, -EAGAIN);
  EXPECT_EQ(wait_once(endless.fence), 0);
  EXPECT_EQ(rig.device().reset_count(), 1);
  EXPECT_FALSE(endless.completed());
}

TEST_F(Hang, LetsTheSubmissionsBehindItRunAfterTheReset) {
  ASSERT_EQ(endless.launch().finish().submit(), 0);
  EXPECT_THAT(good.launch().finish().run(), HasSubstr("the simulated CEDAR hangs"));
  EXPECT_TRUE(good.completed());
  EXPECT_EQ(words_of(good.data)[1], 1 + Stream::kAddend);
  EXPECT_EQ(rig.device().reset_count(), 1);
}

TEST_F(Hang, LosesVramButNotGtt) {
  const auto vram = rig.vram(16 * kMiB);
  const auto seen = rig.gtt();
  const u64 far = 9 * kMiB;
  good.copy(good.data, vram, {.destination = far, .bytes = 4096}).run();
  endless.launch().finish().run();
  good.copy(vram, seen, {.source = far, .bytes = 4096}).run();
  for (u32 i = 0; i < 1024; ++i) {
    ASSERT_NE(words_of(seen)[i], i);
    ASSERT_EQ(words_of(good.data)[i], i);
  }
}

TEST_F(Hang, IsAlsoEndedByASubmissionThatWaitsForRoom) {
  ASSERT_EQ(endless.launch().finish().submit(), 0);
  const std::vector<u32> whole_pool(sim::kCommandPoolWords, hw::pm4::kFiller);
  EXPECT_EQ(rig.submit(whole_pool, {}), -EAGAIN);
  EXPECT_EQ(rig.submit(whole_pool, {}), 0);
  EXPECT_EQ(rig.device().reset_count(), 1);
}

TEST_F(Hang, CountsTheWholeSubmissionButNotThoseBeforeIt) {
  const auto launch = [&](u32 dispatches) {
    good.set_up().bind();
    for (u32 i = 0; i < dispatches; ++i) good.dispatch(2000);
    good.finish().run();
    return good.completed();
  };
  const u64 start = rig.device().timestamp();
  ASSERT_TRUE(launch(1));
  const u32 within_limit =
      5'000'000 / rig.device().nanoseconds(rig.device().timestamp() - start + 1);
  ASSERT_GT(within_limit, 1);
  EXPECT_TRUE(launch(within_limit));
  EXPECT_TRUE(launch(within_limit));
  EXPECT_FALSE(launch(within_limit + 2));
  EXPECT_EQ(rig.device().reset_count(), 1);
}

TEST(EndlessWork, DoesNotHoldUpTheSubmitterOrTheCardsEnd) {
  Rig rig("cayman", {.lockup_ms = 0});
  Stream stream(rig, Stream::Shader::Endless);
  ASSERT_EQ(stream.launch().finish().submit(), 0);
  EXPECT_TRUE(stream.fence.is_busy());
}

}  // namespace
}  // namespace r600cl::test
