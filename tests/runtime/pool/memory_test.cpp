// The pool as a program meets it.
#include "tests/harness/ioctl_tap.h"
#include "tests/runtime/pool/marked_buffers.h"

namespace r600cl::test {
namespace {

using FullMemory = Memory;
using LongMemory = Memory;

TEST_F(FullMemory, TheLargestAllocationIsHalfOfWhatOneObjectCanReach) {
  EXPECT_GE(total, 512 * kMiB);
  EXPECT_GE(largest, std::min(total, kGiB) / 2);
  std::vector<Marked> buffers;
  buffers.push_back(make(largest));
  step({buffers.data()});
  expect_intact(buffers);
}

TEST_F(FullMemory, NinetyPerCentCanBeUsedAndMoreIsRefusedWithoutHarm) {
  std::vector<Marked> buffers;
  buffers.push_back(make(largest / 4 * 3));
  for (u64 left = total / 10 * 9 - largest; left > 0; left -= buffers.back().words * 4ULL) {
    buffers.push_back(make(std::min(round_up(left, 4), largest / 7)));
    left = round_up(left, 4);
  }
  buffers.push_back(make(largest / 4));
  step({&buffers.front(), &buffers.back()});
  expect_intact(buffers);

  expect_no_room([&] { make(largest); });
  step({&buffers[1], &buffers[2]});
  expect_intact(buffers);

  buffers.erase(buffers.begin());
  buffers.pop_back();
  buffers.push_back(make(largest));
  expect_intact(buffers);
}

TEST_F(Memory, ReusesFreedRoomAndGivesEmptySlabsBack) {
  std::vector<Marked> kept;
  kept.push_back(make(kKiB));
  step({kept.data()});
  cl.finish();
  const Traffic before = traffic();
  for (int round = 0; round < 50; ++round) make(kMiB);
  cl.finish();
  EXPECT_EQ((traffic() - before).open_device_objects, 0);

  std::vector<Marked> large;
  for (int i = 0; i < 6; ++i) large.push_back(make(largest / 4));
  cl.finish();
  EXPECT_GT((traffic() - before).open_device_objects, 0);
  large.clear();
  EXPECT_EQ((traffic() - before).open_device_objects, 0);
  expect_intact(kept);
}

TEST_F(Memory, CopiesEachByteAFewTimesWhileThePoolGrows) {
  std::vector<Marked> buffers;
  buffers.push_back(make(kKiB));
  const Traffic before = traffic();
  for (int i = 0; i < 200; ++i) {
    buffers.push_back(make(256 * kKiB));
    step({&buffers.front(), &buffers.back()});
  }
  expect_intact(buffers);
  EXPECT_LT((traffic() - before).copied_bytes, 4 * 200 * 256 * kKiB);
}

TEST_F(Memory, LargeTemporariesDoNotKeepMovingTheOtherBuffers) {
  std::vector<Marked> buffers;
  for (const u64 bytes : {8 * kMiB, kKiB}) buffers.push_back(make(bytes));
  const auto round = [&] {
    Marked temporary = make(96 * kMiB);
    step({&temporary, &buffers[1]});
    step({&buffers[0]});
    cl.finish();
  };
  round();
  round();
  const Traffic before = traffic();
  for (int i = 0; i < 3; ++i) round();
  EXPECT_LT((traffic() - before).copied_bytes, kMiB);
  expect_intact(buffers);
}

TEST_F(Memory, ASmallNewBufferIsZeroEvenInUsedRoom) {
  constexpr u32 kWords = 64 * kKiB / 4;
  cl.read<u32>(cl.buffer(std::vector<u32>(kWords, ~0U)));
  Marked fresh{cl.buffer(kWords * 4), kWords};
  step({&fresh});
  std::vector<u32> expected(kWords);
  for (u32 i = 0; i < kMarks; ++i) expected[fresh.offset(i) / 4] = 1;
  EXPECT_TRUE(cl.read<u32>(fresh.buffer) == expected);
}

TEST_F(Memory, AHundredThousandBuffersShareAFewObjects) {
  constexpr u32 kCount = 100'000;
  const Traffic before = traffic();
  std::vector<Buffer> buffers(kCount);
  const auto create = [&](u32 index) {
    buffers[index] = cl.buffer(4 + index % 700);
    check(clEnqueueFillBuffer(cl.queue(), buffers[index], &index, 4, 0, 4, 0, nullptr, nullptr));
  };
  for (u32 index = 0; index < kCount; ++index) create(index);
  for (u32 index = 0; index < kCount; index += 5) buffers[index].reset();
  for (u32 index = 0; index < kCount; index += 5) create(index);
  for (u32 index = 0; index < kCount; index += 101) {
    ASSERT_EQ(cl.read<u32>(buffers[index])[0], index);
  }
  EXPECT_LT((traffic() - before).open_objects, 20);
}

TEST_F(Memory, BuffersThatWereBroughtTogetherStayTogether) {
  std::vector<Marked> buffers;
  for (const u64 bytes : {kMiB, 6 * kMiB, 30 * kMiB}) buffers.push_back(make(bytes));
  const auto step_pairs = [&] {
    for (size_t i = 0; i < 6; ++i) step({&buffers[i % 3], &buffers[(i + 1) % 3]});
    cl.finish();
  };
  const Traffic apart = traffic();
  step_pairs();
  const Traffic together = traffic();
  EXPECT_GE((together - apart).copied_bytes, kMiB);
  step_pairs();
  EXPECT_EQ((traffic() - together).copied_bytes, 0);
  expect_intact(buffers);
}

TEST_F(LongMemory, AnyArgumentsLaunchTogetherWhateverCameBefore) {
  std::vector<Marked> buffers;
  u64 used = 0;
  for (int round = 0; round < 40; ++round) {
    for (u64 bytes = 0;
         used + (bytes = 64 + random() % (largest >> random() % 4)) < total / 20 * 19;) {
      buffers.push_back(make(std::min(bytes, largest)));
      used += buffers.back().words * 4ULL;
    }
    for (int launch = 0; launch < 3; ++launch) step_any(buffers);
    expect_intact(buffers);
    const auto released = buffers.begin() + static_cast<std::ptrdiff_t>(random() % buffers.size());
    used -= released->words * 4ULL;
    buffers.erase(released);
  }
}

TEST_F(LongMemory, ArgumentsTooLargeForOneObjectAreRefusedWithoutHarm) {
  std::vector<Marked> buffers;
  buffers.push_back(make(largest));
  expect_no_room([&] {
    buffers.push_back(make(largest));
    buffers.push_back(make(kMiB));
    step({buffers.data(), &buffers[1], &buffers[2]});
  });
  expect_intact(buffers);
}

}  // namespace
}  // namespace r600cl::test
