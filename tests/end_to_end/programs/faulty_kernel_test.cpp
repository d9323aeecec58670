// A large kernel that overruns a private array and never ends (freedesktop.org bug 100092).
#include <gtest/gtest.h>

#include "tests/end_to_end/programs/expectations.h"

namespace r600cl::test {
namespace {

constexpr size_t kTile = 16;
constexpr size_t kTiles = 3;  // in a row
constexpr size_t kWidth = kTile * kTiles;

// One work-item in each group sums neighbouring samples of a tile. With OVERRUN, the second tile's
// loops run past its array; with ENDLESS, the last loop's counter is unsigned.
constexpr const char* kSource = R"(
    constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

    kernel void test(read_only image2d_t heights, write_only image2d_t out, int tile) {
      local int4 sums[16];
      if (get_local_id(0) != 0) return;
      const int left = get_group_id(0) * 16, reach = OVERRUN && left == 16 ? tile + 2 : tile;
      float samples[16][16];
      for (int y = 0; y < reach; y++)
        for (int x = 0; x < reach; x++)
          samples[y][x] = read_imagef(heights, nearest, (int2)(left + x, y)).x;

      for (int y = 0; y < tile; y++) {
        sums[y] = 0;
        for (int x = 0; x < tile; x++)
          ((local int*)&sums[y])[x & 3] += samples[y][x] + samples[(y + 1) % tile][tile - 1 - x];
      }
    #if ENDLESS
      for (uint y = tile - 1; y >= 0; y--)
    #else
      for (int y = tile - 1; y >= 0; y--)
    #endif
        write_imagef(out, (int2)(left / 16, y & 15), convert_float4(sums[y & 15]) / 255);
    })";

float height(size_t x, size_t y) { return static_cast<float>((x * 7 + y * 13) % 31); }

std::vector<u8> run(const std::string& options) {
  const Session cl;
  std::vector<float> heights;
  for (size_t i = 0; i < kWidth * kTile; ++i) heights.push_back(height(i % kWidth, i / kWidth));
  const std::vector<u32> pattern = scrambled_words(4096);
  const Buffer before = cl.buffer(pattern);
  const Buffer in = cl.image({CL_R, CL_FLOAT}, kWidth, kTile, heights.data());
  const Buffer out = cl.image({CL_RGBA, CL_UNORM_INT8}, kTiles, kTile);
  const Buffer after = cl.buffer(pattern);
  cl.launch(cl.kernel(kSource, "test", options), {kTiles * 4}, {4}, in, out, cl_int{kTile});
  EXPECT_EQ(cl.read<u32>(before), pattern);
  EXPECT_EQ(cl.read<u32>(after), pattern);
  EXPECT_EQ(cl.read_image<float>(in), heights);
  return cl.read_image<u8>(out);
}

void expect_tile(const std::vector<u8>& image, size_t tile) {
  for (size_t y = 0; y < kTile; ++y) {
    std::array<float, 4> sums{};
    for (size_t x = 0; x < kTile; ++x) {
      sums[x % 4] +=
          height(tile * kTile + x, y) + height((tile + 1) * kTile - 1 - x, (y + 1) % kTile);
    }
    for (size_t channel = 0; channel < 4; ++channel) {
      EXPECT_EQ(image[(y * kTiles + tile) * 4 + channel], sums[channel]) << tile << ", row " << y;
    }
  }
}

TEST(OwnBackEndFaultyKernel, GivesTheReferenceResultOnceMended) {
  const std::vector<u8> image = run("-DOVERRUN=0 -DENDLESS=0");
  for (size_t tile = 0; tile < kTiles; ++tile) expect_tile(image, tile);
}

TEST(OwnBackEndFaultyKernel, AnOverrunHarmsNoBufferAndNoOtherWorkItem) {
  const std::vector<u8> image = run("-DOVERRUN=1 -DENDLESS=0");
  expect_tile(image, 0);
  expect_tile(image, 2);
}

// Runs alone, with little time for a work-group.
TEST(Hang, AnEndlessLoopFailsItsEventAndANewContextWorks) {
  try {
    run("-DOVERRUN=1 -DENDLESS=1");
    FAIL() << "the kernel ended";
  } catch (const OpenClError& error) {
    EXPECT_EQ(error.code, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) << error.what();
  }
  expect_tile(run("-DOVERRUN=0 -DENDLESS=0"), 1);
}

}  // namespace
}  // namespace r600cl::test
