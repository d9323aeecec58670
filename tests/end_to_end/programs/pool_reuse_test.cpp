// Growth, release and reuse, in the order that corrupted Mesa's pool (freedesktop.org bug 77907).
#include <gtest/gtest.h>

#include "tests/end_to_end/programs/expectations.h"
#include "tests/harness/files.h"

namespace r600cl::test {
namespace {

TEST(PoolReuse, ANewBufferInAFreedHoleChangesNoLiveOne) {
  constexpr u32 kColumns = 32, kRows = 32, kStep = 523;
  const Session cl;
  Buffer source = cl.buffer(6144, scrambled_words(6144 / 4).data());
  const std::vector<u16> pixels = cl.read<u16>(source);
  std::vector<u16> expected(133'952 / 2, 0xABCD);
  const Buffer widened = cl.buffer(expected);
  const Kernel widen = cl.kernel(read_file(source_path("examples/widen_image.cl")), "widen_image");
  cl.launch(widen, {kColumns, kRows}, {}, source, widened, kColumns, kStep);

  source.reset();
  const std::vector<u32> ones(6144 / 4, ~0U);
  const Buffer in_hole = cl.buffer(ones), other = cl.buffer(8);
  cl.launch(widen, {1, 1}, {}, in_hole, other, 1U, 1U);

  for (u32 pixel = 0; pixel < kColumns * kRows; ++pixel) {
    u16* target = &expected[4 * (pixel / kColumns * kStep + pixel % kColumns)];
    *std::copy_n(&pixels[3 * pixel], 3, target) = 0;
  }
  EXPECT_EQ(cl.read<u16>(widened), expected);
  EXPECT_EQ(cl.read<u32>(in_hole), ones);
  EXPECT_EQ(cl.read<u16>(other), (std::vector<u16>{0xFFFF, 0xFFFF, 0xFFFF, 0}));
}

}  // namespace
}  // namespace r600cl::test
