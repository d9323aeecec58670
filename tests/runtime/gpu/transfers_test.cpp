#include <gtest/gtest.h>

#include "tests/harness/ioctl_tap.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

using Bytes = std::vector<u8>;
using Triple = std::array<size_t, 3>;

constexpr Triple kZero{};

// Random commands on two buffers, none of which waits for another, and the same on two arrays.
class Transfers : public testing::Test {
 protected:
  static constexpr size_t kBytes = 5 * kMiB + 3;  // more than a packet or a submission carries

  struct Side {
    Triple origin;
    size_t row = 0, slice = 0;
  };

  Transfers() {
    for (size_t i = 0; i < kBytes; i += 61) noise[i] = static_cast<u8>(random());
    for (size_t i = 0; i < 2; ++i) buffers[i] = cl.buffer(models[i] = noise);
  }

  size_t below(size_t limit) { return random() % limit; }
  size_t length(size_t most) { return 1 + below(std::max<size_t>(most >> below(20), 1)); }

  Triple any_region() {
    if (below(2) == 0) return {length(kBytes), 1, 1};
    return {length(300), length(1000), length(4)};
  }

  Side side_for(const Triple& region) {
    Side side{.row = region[0] + (region[1] * region[2] > 1 ? below(2) * below(40) : 0)};
    side.slice = side.row * (region[1] + (region[2] > 1 ? below(2) : 0));
    side.origin = {below(kBytes - side.slice * region[2] + 1), 0, 0};
    return side;
  }

  static void copy(const Bytes& source, const Side& from, Bytes& target, const Side& to,
                   const Triple& region) {
    for (size_t z = 0; z < region[2]; ++z) {
      for (size_t y = 0; y < region[1]; ++y) {
        std::memcpy(&target[to.origin[0] + z * to.slice + y * to.row],
                    &source[from.origin[0] + z * from.slice + y * from.row], region[0]);
      }
    }
  }

  void fill(size_t which) {
    const size_t period = size_t{1} << below(8), count = length(kBytes / period);
    const size_t offset = below(kBytes / period - count + 1) * period;
    Bytes pattern(period);
    for (u8& byte : pattern) byte = static_cast<u8>(random());
    check(clEnqueueFillBuffer(cl.queue(), buffers[which], pattern.data(), period, offset,
                              count * period, 0, nullptr, nullptr));
    u8* const start = &models[which][offset];
    for (size_t i = 0; i < count; ++i) std::memcpy(start + i * period, pattern.data(), period);
  }

  void step() {
    const size_t which = below(2);
    const Triple region = any_region();
    const Side from = side_for(region), to = side_for(region);
    switch (below(4)) {
      case 0:
        check(clEnqueueWriteBufferRect(cl.queue(), buffers[which], CL_FALSE, to.origin.data(),
                                       from.origin.data(), region.data(), to.row, to.slice,
                                       from.row, from.slice, noise.data(), 0, nullptr, nullptr));
        return copy(noise, from, models[which], to, region);
      case 1:
        check(clEnqueueReadBufferRect(cl.queue(), buffers[which], CL_FALSE, from.origin.data(),
                                      to.origin.data(), region.data(), from.row, from.slice, to.row,
                                      to.slice, host.data(), 0, nullptr, nullptr));
        return copy(models[which], from, host_model, to, region);
      case 2:
        check(clEnqueueCopyBufferRect(cl.queue(), buffers[which], buffers[1 - which],
                                      from.origin.data(), to.origin.data(), region.data(), from.row,
                                      from.slice, to.row, to.slice, 0, nullptr, nullptr));
        return copy(models[which], from, models[1 - which], to, region);
      default: return fill(which);
    }
  }

  std::mt19937_64 random{1};
  Bytes noise = Bytes(kBytes, 7), host = Bytes(kBytes), host_model = host;
  std::array<Bytes, 2> models;
  Session cl;
  std::array<Buffer, 2> buffers;
};

TEST_F(Transfers, AgreeWithPlainArrays) {
  for (size_t i = 0; i < 64 * kKiB; ++i) noise[i * 79 % kBytes] = static_cast<u8>(i);
  for (int round = 0; round < 5; ++round) {
    for (int command = 0; command < 200; ++command) step();
    for (size_t i = 0; i < 2; ++i) ASSERT_TRUE(cl.read<u8>(buffers[i]) == models[i]) << round;
    ASSERT_TRUE(host == host_model) << round;
  }
  EXPECT_EQ(traffic().misaligned_submissions, 0);
}

TEST_F(Transfers, MoveOnlyTheBytesAskedFor) {
  const Traffic before = traffic();
  u32 word = 0;
  check(clEnqueueWriteBuffer(cl.queue(), buffers[0], CL_TRUE, 9, 3, "abc", 0, nullptr, nullptr));
  check(clEnqueueReadBuffer(cl.queue(), buffers[0], CL_TRUE, 9, 4, &word, 0, nullptr, nullptr));
  EXPECT_EQ(word, 0x07636261);
  EXPECT_EQ((traffic() - before).copied_bytes, 7);
}

TEST_F(Transfers, JoinRowsThatTouch) {
  const Traffic before = traffic();
  const Triple region = {16, 1000, 10};
  check(clEnqueueCopyBufferRect(cl.queue(), buffers[0], buffers[1], kZero.data(), kZero.data(),
                                region.data(), 0, 0, 0, 0, 0, nullptr, nullptr));
  cl.finish();
  EXPECT_LT((traffic() - before).words, 50);
}

}  // namespace
}  // namespace r600cl::test
