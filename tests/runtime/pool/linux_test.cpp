// Memory and hangs as Linux handles them. This runs on the shim, and under the real radeon driver
// in the guest, so it asks only what both can tell. It needs the card to itself.
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <thread>

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <radeon_drm.h>

#include "runtime/gpu/pm4/command_stream.h"
#include "tests/harness/files.h"
#include "tests/harness/ioctl_tap.h"
#include "tests/runtime/api/helpers.h"
#include "tests/runtime/pool/marked_buffers.h"
#include "winsys/buffer_object.h"
#include "winsys/discovery.h"

namespace r600cl::test {
namespace {

using winsys::Domain;
using Sizes = std::vector<u64>;

u64 bytes_of(const std::vector<Marked>& buffers) {
  u64 bytes = 0;
  for (const Marked& buffer : buffers) bytes += buffer.words * u64{4};
  return bytes;
}

class Linux : public Memory {
 protected:
  std::vector<Marked> make_all(const Sizes& sizes) {
    std::vector<Marked> buffers;
    for (const u64 bytes : sizes) buffers.push_back(make(bytes));
    return buffers;
  }

  // Of what was free when the test began.
  u64 taken_now(Domain domain) const {
    const u64 now = card.bytes_in(domain);
    return now - std::min(now, domain == Domain::Vram ? vram_before : gart_before);
  }

  u64 taken(Domain domain) const {
    cl.finish();
    return taken_now(domain);
  }

  // The driver sees a batch end just before Linux's fence passes. An object that it closes in
  // between is freed by a worker of Linux's (ttm_bo_release), so this waits, for Linux alone.
  void expect_taken_below(u64 bound, std::initializer_list<Domain> domains) const {
    cl.finish();
    const auto sum = [&] {
      u64 bytes = 0;
      for (const Domain domain : domains) bytes += taken_now(domain);
      return bytes;
    };
    EXPECT_TRUE(eventually([&] { return sum() < bound; }, std::chrono::seconds(5)))
        << sum() << " bytes are taken, and the bound is " << bound;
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
        // More batches in flight than before would need a new one, which Linux counts as a move.
        cl.finish();
      }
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
using LongHistory = Linux;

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
  expect_taken_below(8 * kMiB, {Domain::Vram});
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
    const u64 live = bytes_of(buffers);
    SCOPED_TRACE(live);
    expect_taken_below(live / 4 * 5 + 32 * kMiB, {Domain::Gtt, Domain::Vram});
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

// Buffers come and go, and are launched alone or in pairs.
TEST_F(LongHistory, SettlesAfterEveryChange) {
  const bool is_apu = card.info().chip->is_apu;
  const u64 room = is_apu ? total / 2 : (card.info().vram_bytes - vram_before) / 5 * 4;
  std::vector<Marked> buffers;
  for (int change = 0; change < 24; ++change) {
    SCOPED_TRACE(change);
    std::erase_if(buffers, [&](const Marked&) { return random() % 2 == 0; });
    for (u64 bytes = 0;
         bytes_of(buffers) + (bytes = kKiB + random() % (largest >> random() % 5)) < room;) {
      buffers.push_back(make(std::min(bytes, largest)));
    }
    const bool in_pairs = change % 3 == 0;
    // Pairs form a chain only where one slab can hold all of it.
    const size_t stride = bytes_of(buffers) < card.info().gart_bytes / 5 * 4 ? 1 : 2;
    const auto round = [&] {
      for (size_t i = 0; i < buffers.size(); ++i) {
        if (in_pairs && i > 0 && i % stride == 0 &&
            (buffers[i].words + buffers[i - 1].words) * u64{4} < kGiB / 8 * 7) {
          step({&buffers[i], &buffers[i - 1]});
        } else {
          step({&buffers[i]});
        }
      }
      cl.finish();
    };
    round();
    if (in_pairs) round();
    const u64 moved = card.bytes_moved();
    const Traffic before = traffic();
    round();
    EXPECT_EQ((traffic() - before).copied_bytes, 0);
    if (is_apu) {
      EXPECT_LE(taken(Domain::Gtt), bytes_of(buffers) / 4 * 5 + 32 * kMiB);
    } else {
      EXPECT_EQ(card.bytes_moved() - moved, 0);
      EXPECT_LT(taken(Domain::Gtt), 32 * kMiB);
    }
    expect_intact(buffers);
  }
}

// The rest have no OpenCL in them, and hold the simulated Linux driver to the real one. They are
// for a board of 1 GiB.
class LinuxDrivers : public Linux {
 protected:
  winsys::BufferObject in_vram(u64 mib) const {
    return {card, mib * kMiB, winsys::Placement::Vram};
  }

  u64 mib_moved_for(const winsys::BufferObject& object) const {
    const u64 before = card.bytes_moved();
    runtime::place_objects(card, std::array{object.relocation(true)});
    object.wait_idle();
    return (card.bytes_moved() - before) / kMiB;
  }
};

TEST_F(LinuxDrivers, EvictIntoTheGartAndCountBothWays) {
  const std::array objects = {in_vram(400), in_vram(400), in_vram(400)};
  for (const winsys::BufferObject& object : objects) {
    EXPECT_EQ(object.current_domain(), Domain::Gtt);
    EXPECT_EQ(mib_moved_for(object), 800);
  }
}

TEST_F(LinuxDrivers, CannotEvictIntoAGartThatTheNewcomerHolds) {
  const std::array objects = {in_vram(513), in_vram(513)};
  EXPECT_EQ(mib_moved_for(objects[0]), 0);
  EXPECT_EQ(objects[0].current_domain(), Domain::Gtt);
}

TEST_F(LinuxDrivers, ReachVramFromSystemMemoryOnlyThroughTheGart) {
  const winsys::BufferObject object = in_vram(520);
  suspend();
  EXPECT_EQ(object.current_domain(), Domain::Gtt);
  const winsys::BufferObject in_the_way(card, 520 * kMiB, winsys::Placement::Gtt);
  ASSERT_EQ(object.current_domain(), Domain::System);
  const std::array both = {object.relocation(true), in_the_way.relocation(false)};
  EXPECT_THAT([&] { runtime::place_objects(card, both); },
              testing::Throws<winsys::DrmError>(
                  testing::Property(&winsys::DrmError::error_number, ENOSPC)));
  mib_moved_for(object);
  EXPECT_EQ(object.current_domain(), Domain::Vram);
  EXPECT_EQ(in_the_way.current_domain(), Domain::System);
}

// The limit is two seconds. A wait that slept through the lockup would time out, and begin again.
TEST_F(LinuxDrivers, ResetAHungCardWhileTheFirstWaitStillSleeps) {
  namespace pm4 = hw::pm4;
  const winsys::BufferObject target(card, 2 * kMiB, winsys::Placement::Gtt);
  const auto fill = pm4::CpDma{.bytes = pm4::CpDma::kMaxBytes, .fill = true, .sync = true}.body();
  std::vector<u32> words;
  for (u64 bytes = 0; bytes < 14 * kGiB; bytes += pm4::CpDma::kMaxBytes) {
    words.push_back(pm4::type3_header(pm4::Opcode::CpDma, fill.size(), false));
    words.insert(words.end(), fill.begin(), fill.end());
    words.insert(words.end(), {pm4::type3_header(pm4::Opcode::Nop, 1, false), 0});
  }
  const u32 resets = card.reset_count();
  card.submit(words, std::array{target.relocation(true)});

  static thread_local int waits = 0;
  set_ioctl_fault([](u32 request) {
    waits += request == DRM_IOCTL_RADEON_GEM_WAIT_IDLE ? 1 : 0;
    return 0;
  });
  const auto start = std::chrono::steady_clock::now();
  target.wait_idle();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  set_ioctl_fault(nullptr);
  std::cout << "The reset came after " << taken.count() << " s\n";
  EXPECT_EQ(card.reset_count(), resets + 1);
  EXPECT_TRUE(waits == 1 || taken.count() < 1) << "unless it began after the lockup";
}

}  // namespace
}  // namespace r600cl::test
