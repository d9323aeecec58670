// What maps copy: nothing where the host can reach the memory, and no byte that is not needed.
#include <gtest/gtest.h>

#include "tests/harness/ioctl_tap.h"
#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

constexpr size_t kWords = 1 << 16;
constexpr size_t kBytes = kWords * sizeof(u32);
constexpr cl_map_flags kInvalidate = CL_MAP_WRITE_INVALIDATE_REGION;

class Maps : public testing::Test, public Session {
 protected:
  Buffer flagged(cl_mem_flags flags, size_t bytes = kBytes, Words contents = {}) const {
    return Buffer(create(clCreateBuffer, context(),
                         flags | (contents.empty() ? 0 : CL_MEM_COPY_HOST_PTR), bytes,
                         contents.empty() ? nullptr : contents.data()));
  }

  std::span<u32> map(cl_mem buffer, cl_map_flags flags, size_t words = kWords) const {
    void* pointer =
        create(clEnqueueMapBuffer, queue(), buffer, CL_TRUE, flags, 0, 4 * words, NO_EVENTS);
    return {static_cast<u32*>(pointer), words};
  }

  void unmap(cl_mem buffer, std::span<u32> words) const {
    check(clEnqueueUnmapMemObject(queue(), buffer, words.data(), NO_EVENTS));
  }

  void fill(cl_mem buffer, u32 value, cl_map_flags flags = CL_MAP_WRITE,
            size_t count = kWords) const {
    const std::span words = map(buffer, flags, count);
    std::ranges::fill(words, value);
    unmap(buffer, words);
  }

  Words look_at(cl_mem buffer) const {
    const std::span words = map(buffer, CL_MAP_READ);
    const Words contents(words.begin(), words.end());
    unmap(buffer, words);
    return contents;
  }

  // Since the last call.
  i64 copied() {
    finish();
    const i64 so_far = traffic().copied_bytes;
    return so_far - std::exchange(copied_, so_far);
  }

  void step(cl_mem buffer) const { enqueue_step(queue(), step_, buffer, kWords, 1); }
  void SetUp() override {
    step(buffer(Words(kWords)));  // uploads the code
    copied();
  }

 private:
  Kernel step_ = kernel(kKernels, "step");
  i64 copied_ = 0;
};

using CardMaps = Maps;
using ApuMaps = Maps;

TEST_F(Maps, ABufferThatServesTransfersIsMappedInPlace) {
  const Buffer staging = flagged(CL_MEM_ALLOC_HOST_PTR), work = flagged(0);
  for (u32 round = 0; round < 3; ++round) {
    fill(staging, round);
    EXPECT_EQ(copied(), 0);
    check(clEnqueueCopyBuffer(queue(), staging, work, 0, 0, kBytes, NO_EVENTS));
    step(work);
    check(clEnqueueCopyBuffer(queue(), work, staging, 0, 0, kBytes, NO_EVENTS));
    EXPECT_EQ(look_at(staging), Words(kWords, 3 * round + 1));
    EXPECT_EQ(copied(), 2 * kBytes);
  }
}

TEST_F(Maps, WritingPartOfAMapKeepsTheRest) {
  for (const cl_mem_flags flags : {0, CL_MEM_ALLOC_HOST_PTR}) {
    const Buffer data = flagged(flags);
    fill(data, 2);
    Words expected(kWords, 2);
    for (u32 round = 0; round < 4; ++round) {
      const std::span words = map(data, CL_MAP_WRITE);
      words[round] = expected[round] = 100;
      unmap(data, words);
      if (round % 2 != 0) continue;
      step(data);
      for (u32& word : expected) word = 3 * word + 1;
    }
    EXPECT_EQ(read<u32>(data), expected);
  }
}

TEST_F(Maps, InitialContentsDoNotOverwriteWhatAMapWrote) {
  for (const cl_mem_flags flags : {0, CL_MEM_ALLOC_HOST_PTR}) {
    Words expected(kWords, 7);
    const Buffer data = flagged(flags, kBytes, expected);
    fill(data, 9, kInvalidate, 10);
    std::fill_n(expected.begin(), 10, 9);
    EXPECT_EQ(read<u32>(data), expected);
  }
}

// OpenCL leaves this undefined, but a read shows the results, and so should a map.
TEST_F(Maps, ShowWhatAKernelWroteToAReadOnlyBuffer) {
  const Buffer blank = flagged(CL_MEM_READ_ONLY), ones = buffer(Words(kWords, 1));
  launch(kernel(kKernels, "sum"), {kWords}, {}, blank, ones, ones);
  EXPECT_TRUE(look_at(blank) == Words(kWords, 2));

  const Buffer filled = flagged(CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR);
  fill(filled, 2);
  step(filled);
  EXPECT_TRUE(look_at(filled) == Words(kWords, 7));
}

TEST_F(Maps, ASmallNewBufferIsZero) {
  for (const cl_mem_flags flags : {0, CL_MEM_ALLOC_HOST_PTR}) {
    fill(flagged(flags, 400), 5, CL_MAP_WRITE, 100);
    const Buffer data = flagged(flags, 400);
    const std::span words = map(data, CL_MAP_WRITE, 100);
    EXPECT_THAT(words, testing::Each(0));
    unmap(data, words);
  }
}

// The launch needs a larger slab than the one that is mapped.
TEST_F(Maps, LastWhileAKernelNeedsTheRestOfTheBufferElsewhere) {
  const Kernel sum = kernel(kKernels, "sum");
  for (const cl_mem_flags flags : {0, CL_MEM_ALLOC_HOST_PTR}) {
    const Buffer both = flagged(flags, 2 * kBytes, Words(2 * kWords, 4));
    const Buffer low = sub_buffer(both, 0, kBytes), high = sub_buffer(both, kBytes, kBytes);
    const Buffer neighbour = buffer(Words(kWords, 1));
    step(neighbour);
    const std::span words = map(low, CL_MAP_WRITE);
    words[0] = 5;
    const Buffer large = buffer(40 * kMiB);
    launch(sum, {kWords}, {}, large, high, high);
    for (int i = 0; i < 20; ++i) step(buffer(Words(kWords, 9)));
    finish();
    words[1] = 6;
    unmap(low, words);
    Words expected(2 * kWords, 4);
    expected[0] = 5;
    expected[1] = 6;
    EXPECT_EQ(read<u32>(both), expected);
    EXPECT_EQ(look_at(large), Words(kWords, 8));
  }
}

TEST_F(Maps, TheMemoryOfAReleasedBufferLastsUntilItsUnmapHasRun) {
  for (const cl_mem_flags flags : {0, CL_MEM_ALLOC_HOST_PTR}) {
    const Buffer copy = buffer(Words(kWords));
    step(copy);
    Buffer source = flagged(flags, kBytes, Words(kWords, 3));
    const std::span words = map(source, CL_MAP_READ);
    const Queue other = new_queue(context(), device());
    const Event gate = user_event(context());
    const cl_event wait = gate;
    check(clEnqueueWriteBuffer(other, copy, CL_FALSE, 0, kBytes, words.data(), 1, &wait, nullptr));
    check(clEnqueueUnmapMemObject(other, source, words.data(), NO_EVENTS));
    source.reset();
    fill(flagged(flags), 8);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(other));
    EXPECT_EQ(read<u32>(copy), Words(kWords, 3));
  }
}

TEST_F(CardMaps, ForWritingReadOnlyWhatCouldBeLost) {
  EXPECT_FALSE(query<cl_bool>(clGetDeviceInfo, device(), CL_DEVICE_HOST_UNIFIED_MEMORY));
  const Buffer data = flagged(0);
  fill(data, 1);
  EXPECT_EQ(copied(), kBytes);  // it had no contents
  fill(data, 2, kInvalidate);
  EXPECT_EQ(copied(), kBytes);
  fill(data, 3);
  EXPECT_EQ(copied(), 2 * kBytes);
}

TEST_F(CardMaps, OfAKernelsInputReadNothingThatTheHostStillHas) {
  const Buffer input = flagged(CL_MEM_ALLOC_HOST_PTR), output = flagged(0);
  const Kernel sum = kernel(kKernels, "sum");
  for (u32 round = 0; round < 3; ++round) {
    copied();
    fill(input, round);
    EXPECT_EQ(copied(), round == 0 ? 0 : kBytes);
    launch(sum, {kWords}, {}, output, input, input);
    EXPECT_EQ(read<u32>(output), Words(kWords, 2 * round));
  }
}

TEST_F(ApuMaps, CopyNothingAroundKernels) {
  EXPECT_TRUE(query<cl_bool>(clGetDeviceInfo, device(), CL_DEVICE_HOST_UNIFIED_MEMORY));
  for (const cl_mem_flags flags : {0, CL_MEM_ALLOC_HOST_PTR}) {
    const Buffer data = flagged(flags);
    for (u32 round = 0; round < 3; ++round) {
      fill(data, round);
      step(data);
      EXPECT_EQ(look_at(data), Words(kWords, 3 * round + 1));
    }
  }
  EXPECT_EQ(copied(), 0);
}

TEST_F(ApuMaps, OfAnImageHaveItsOwnPitch) {
  constexpr size_t kWidth = 301, kHeight = 200;
  const Buffer picture = image(kRgba8, kWidth, kHeight);
  size_t pitch = 0;
  auto* rows = static_cast<u8*>(create(clEnqueueMapImage, queue(), picture, CL_TRUE, CL_MAP_WRITE,
                                       Xyz{}, Xyz{kWidth, kHeight, 1}, &pitch, nullptr, NO_EVENTS));
  const Bytes texels = random_bytes(4 * kWidth * kHeight);
  for (size_t y = 0; y < kHeight; ++y)
    std::copy_n(&texels[4 * kWidth * y], 4 * kWidth, rows + y * pitch);
  check(clEnqueueUnmapMemObject(queue(), picture, rows, NO_EVENTS));
  EXPECT_EQ(copied(), 0);
  EXPECT_EQ(read_image<u8>(picture), texels);
}

TEST_F(ApuMaps, StayInPlaceWhileTheirNeighboursMove) {
  const Buffer mapped = flagged(0), neighbour = buffer(Words(kWords, 1));
  step(neighbour);
  const std::span words = map(mapped, CL_MAP_WRITE);
  launch(kernel(kKernels, "sum"), {kWords}, {}, buffer(40 * kMiB), neighbour, neighbour);
  EXPECT_GE(copied(), 2 * kBytes);  // the neighbour's upload, and its move
  std::ranges::fill(words, 6);
  unmap(mapped, words);
  EXPECT_EQ(copied(), 0);
  EXPECT_EQ(read<u32>(mapped), Words(kWords, 6));
}

TEST_F(ApuMaps, LetTheirSlabShrinkOnceTheyEnd) {
  const Buffer small = flagged(0);
  Buffer large = buffer(100 * kMiB);
  check(clEnqueueCopyBuffer(queue(), buffer(Words(kWords)), large, 0, 0, kBytes, NO_EVENTS));
  launch(kernel(kKernels, "sum"), {kWords}, {}, small, large, large);
  const std::span words = map(small, CL_MAP_READ);
  large.reset();
  copied();
  unmap(small, words);
  EXPECT_EQ(copied(), kBytes);  // the move to a smaller slab
}

// Linux takes the objects that a submission does not list out of the GART, and keeps their pages.
TEST_F(CardMaps, OutlastEvictionFromTheGart) {
  const Buffer staging = flagged(CL_MEM_ALLOC_HOST_PTR);
  const std::span words = map(staging, CL_MAP_WRITE);
  std::ranges::fill(words, 6);
  const Session other;
  std::vector<Buffer> crowd;
  for (int i = 0; i < 4; ++i) {
    crowd.emplace_back(
        create(clCreateBuffer, other.context(), CL_MEM_ALLOC_HOST_PTR, 256 * kMiB, nullptr));
    check(
        clEnqueueWriteBuffer(other.queue(), crowd.back(), CL_TRUE, 0, 4, words.data(), NO_EVENTS));
  }
  words[1] = 7;
  unmap(staging, words);
  EXPECT_THAT(std::span(read<u32>(staging).data(), 3), ElementsAre(6, 7, 6));
}

}  // namespace
}  // namespace r600cl::test
