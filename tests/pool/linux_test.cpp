// Memory and hangs as Linux handles them. This runs on the shim, and under the real radeon driver
// in the guest, so it asks only what both can tell. It needs the card to itself.
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

#include <dlfcn.h>

#include "tests/harness/files.h"
#include "tests/pool/marked_buffers.h"
#include "winsys/buffer_object.h"
#include "winsys/discovery.h"

namespace r600cl::test {
namespace {

using winsys::Domain;
using Sizes = std::vector<u64>;

class Linux : public Memory {
 protected:
  std::vector<Marked> make_all(const Sizes& sizes) {
    std::vector<Marked> buffers;
    for (const u64 bytes : sizes) buffers.push_back(make(bytes));
    return buffers;
  }

  // Of what was free when the test began.
  u64 taken(Domain domain) const {
    cl.finish();
    const u64 now = card.bytes_in(domain);
    return now - std::min(now, domain == Domain::Vram ? vram_before : gart_before);
  }

  // Divides four fifths of the free VRAM in these proportions.
  Sizes shares(Sizes parts) const {
    const u64 unit =
        (card.info().vram_bytes - vram_before) / 5 * 4 / std::reduce(parts.begin(), parts.end());
    for (u64& part : parts) part = std::min(part * unit, largest);
    return parts;
  }

  void expect_no_moves(const Sizes& sizes, bool with_shared_buffer, bool all_in_vram) {
    SCOPED_TRACE(testing::PrintToString(sizes) + (with_shared_buffer ? ", shared" : ""));
    std::vector<Marked> buffers = make_all(sizes);
    Marked shared = make(kKiB);
    const auto round = [&] {
      for (Marked& buffer : buffers) {
        with_shared_buffer ? step({&buffer, &shared}) : step({&buffer});
      }
      cl.finish();
    };
    round();
    const u64 moved = card.bytes_moved();
    round();
    std::this_thread::sleep_for(kLongerThanBetweenSurveys);
    round();
    EXPECT_EQ(card.bytes_moved() - moved, 0);
    if (all_in_vram) EXPECT_GE(taken(Domain::Vram), std::reduce(sizes.begin(), sizes.end()));
    expect_intact(buffers);
  }

  // The shim has a function for it. Anywhere else, the test is told a command.
  static void suspend() {
    if (void* function = ::dlsym(RTLD_DEFAULT, "r600cl_shim_suspend")) {
      ASSERT_EQ(reinterpret_cast<int (*)()>(function)(), 0);
    } else {
      const char* command = std::getenv("SUSPEND_COMMAND");
      ASSERT_NE(command, nullptr);
      ASSERT_EQ(run_command({"sh", "-c", command}).status, 0);
    }
  }

  static constexpr std::chrono::milliseconds kLongerThanBetweenSurveys{120};
  const winsys::Cards cards = winsys::find_cards();
  const winsys::Device& card = *cards.devices.at(0);
  const u64 vram_before = card.bytes_in(Domain::Vram);
  const u64 gart_before = card.bytes_in(Domain::Gtt);
};

using Discrete = Linux;
using TwoGiB = Linux;
using Desktop = Linux;
using Apu = Linux;

TEST_F(Discrete, RepeatedLaunchesMoveNothing) {
  const u64 vram = card.info().vram_bytes;
  for (const Sizes& sizes :
       {Sizes(2, vram / 512 * 130), Sizes(5, vram / 8), shares({1, 1, 1}), shares({1, 9, 2, 6})}) {
    expect_no_moves(sizes, false, true);
  }
}

TEST_F(Discrete, NorDoLaunchesThatShareABuffer) {
  expect_no_moves(Sizes(3, 24 * kMiB), true, true);
}

TEST_F(Discrete, ANearlyEmptySlabShrinks) {
  Buffer large = cl.buffer(200 * kMiB);
  const std::vector<Marked> small = make_all({kKiB});
  ASSERT_GE(taken(Domain::Vram), 200 * kMiB);
  large.reset();
  EXPECT_LT(taken(Domain::Vram), 8 * kMiB);
  expect_intact(small);
}

TEST_F(Discrete, SlabsReturnToVramAfterASuspend) {
  std::vector<Marked> buffers = make_all({100 * kMiB});
  cl.finish();
  suspend();
  EXPECT_LT(taken(Domain::Vram), 100 * kMiB);
  std::this_thread::sleep_for(kLongerThanBetweenSurveys);
  step({buffers.data()});
  EXPECT_GE(taken(Domain::Vram), 100 * kMiB);
  expect_intact(buffers);
}

// The suspend leaves one in the GART, and the other behind it in system memory.
TEST_F(TwoGiB, TheLargestBuffersCanBeCopiedAfterASuspend) {
  ASSERT_GE(largest, 768 * kMiB);
  std::vector<Marked> buffers = make_all({768 * kMiB, 768 * kMiB});
  for (const size_t from : {1, 0}) {
    step({&buffers[from]});
    cl.finish();
    suspend();
    const Marked& source = buffers[from];
    Marked& target = buffers[1 - from];
    for (u32 i = 0; i < kMarks; ++i) {
      check(clEnqueueCopyBuffer(cl.queue(), source.buffer, target.buffer, source.offset(i),
                                target.offset(i), 4, 0, nullptr, nullptr));
    }
    target.mark = source.mark;
    expect_intact(buffers);
  }
}

TEST_F(Desktop, KeepsItsObjectsBesideAModestBuffer) {
  const winsys::BufferObject texture(card, 32 * kMiB, winsys::Placement::Vram);
  expect_no_moves({64 * kMiB}, false, true);
  EXPECT_EQ(texture.current_domain(), Domain::Vram);
}

TEST_F(Desktop, ASlabThatCannotFitIsMadeTight) {
  const Buffer unused = cl.buffer(200 * kMiB);
  expect_no_moves({100 * kMiB}, false, true);
}

TEST_F(Desktop, BuffersThatCannotAllFitStayWhereTheyAre) {
  expect_no_moves(shares({1, 1, 1}), false, false);
  expect_no_moves({largest}, false, false);
}

TEST_F(Apu, TakesLittleMoreThanItsBuffers) {
  std::vector<Marked> buffers;
  const auto expect_within_bounds = [&] {
    u64 live = 0;
    for (const Marked& buffer : buffers) live += buffer.words * u64{4};
    EXPECT_LE(taken(Domain::Gtt) + taken(Domain::Vram), live / 4 * 5 + 32 * kMiB) << live;
  };
  for (const u64 bytes : {128 * kMiB, kKiB, 20 * kMiB, 64 * kMiB, 3 * kMiB, 20 * kMiB}) {
    buffers.push_back(make(bytes));
    expect_within_bounds();
  }
  step({&buffers[0], &buffers[1], &buffers[3]});
  expect_within_bounds();
  // The first of these goes while a launch still uses it.
  step({buffers.data()});
  for (const int index : {0, 2, 1, 2}) {
    buffers.erase(buffers.begin() + index);
    expect_within_bounds();
  }
  expect_intact(buffers);
}

}  // namespace
}  // namespace r600cl::test
