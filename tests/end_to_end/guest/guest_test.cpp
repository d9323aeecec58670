// Runs in the guest: what Linux does to a program's buffers behind its back.

#include <fstream>
#include <numeric>

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/gpu/pm4/command_stream.h"
#include "tests/harness/opencl.h"
#include "tests/runtime/faults/resets.h"
#include "winsys/discovery.h"

namespace r600cl::test {
namespace {

// The card as another program has it open.
const winsys::Device& card() {
  static const winsys::Cards kCards = winsys::find_cards();
  return *kCards.devices.at(0);
}

// Another program uses, one after another, objects that add up to all of VRAM.
void crowd_vram() {
  constexpr u64 kObjectBytes = 32 * kMiB;
  std::vector<std::shared_ptr<winsys::BufferObject>> objects;
  while (objects.size() * kObjectBytes < card().info().vram_bytes) {
    const auto object =
        std::make_shared<winsys::BufferObject>(card(), kObjectBytes, winsys::Placement::Vram);
    runtime::CommandStream stream;
    stream.emit(hw::pm4::CpDma{.bytes = kMiB, .fill = true, .sync = true});
    stream.relocate(object, runtime::Usage::Write);
    card().submit(stream.words(), stream.relocations());
    object->wait_idle();
    objects.push_back(object);
  }
}

// A buffer whose latest contents only the card has.
class Sums {
 public:
  explicit Sums(size_t words) : expected_(words) {
    std::iota(expected_.begin(), expected_.end(), 0);
    buffer_ = cl_.buffer(expected_);
  }

  void add(u32 amount) {
    cl_.launch(kernel_, {expected_.size()}, {64}, buffer_, amount);
    for (u32& word : expected_) word += amount;
  }

  bool are_right() const { return cl_.read<u32>(buffer_) == expected_; }

 private:
  Session cl_;
  Kernel kernel_ =
      cl_.kernel("kernel void add(global uint* p, uint n) { p[get_global_id(0)] += n; }", "add");
  std::vector<u32> expected_;
  Buffer buffer_;
};

constexpr size_t kWords = 1 << 20;

TEST(Sharing, ABufferSurvivesEviction) {
  Sums sums(kWords);
  sums.add(3);
  crowd_vram();
  const u64 before = card().bytes_moved();
  sums.add(4);
  if (!card().info().chip->is_apu) EXPECT_GE(card().bytes_moved() - before, kWords * sizeof(u32));
  EXPECT_TRUE(sums.are_right());
}

TEST(Sharing, ABufferSurvivesASuspendThatWipesVram) {
  ASSERT_EQ(access("/sys/firmware/qemu_fw_cfg/by_name/opt/r600cl", F_OK), 0) << "not in the guest";
  Sums sums(kWords);
  sums.add(3);
  ASSERT_TRUE(std::ofstream("/sys/power/state") << "mem" << std::flush);
  sums.add(4);
  EXPECT_TRUE(sums.are_right());
  EXPECT_EQ(card().reset_count(), 0);
}

TEST(Sharing, TwoProcessesComputeAtOnce) {
  // They meet before each launch, so neither can finish before the other begins.
  std::array<int, 2> to_child{}, to_parent{};
  ASSERT_EQ(pipe(to_child.data()) | pipe(to_parent.data()), 0);
  const pid_t child = fork();
  const int theirs = child == 0 ? to_parent[1] : to_child[1];
  const int ours = child == 0 ? to_child[0] : to_parent[0];
  close(child == 0 ? to_child[1] : to_parent[1]);

  Sums sums(kWords / 16);
  bool in_step = true;
  for (char round = 0; round < 20; ++round) {
    in_step &= write(theirs, &round, 1) == 1 && read(ours, &round, 1) == 1;
    sums.add(child == 0 ? 1 : 1000);
  }
  const bool right = in_step && sums.are_right();
  if (child == 0) _exit(right ? 0 : 1);
  EXPECT_TRUE(right);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

// Another program's submission that fills memory over and over: in modelled time, too long across
// the bus, and short enough in a fast card's VRAM.
std::shared_ptr<winsys::BufferObject> submit_fills(winsys::Placement placement) {
  constexpr u64 kParts = 64;
  const auto object = std::make_shared<winsys::BufferObject>(card(), kParts * 2 * kMiB, placement);
  runtime::CommandStream stream;
  for (u64 i = 0; stream.words_left() > 16; ++i) {
    stream.emit(hw::pm4::CpDma{.destination = i % kParts * 2 * kMiB,
                               .bytes = hw::pm4::CpDma::kMaxBytes,
                               .fill = true,
                               .sync = true});
    stream.relocate(object, runtime::Usage::Write);
  }
  card().submit(stream.words(), stream.relocations());
  return object;
}

// A tenth of a second on a card, and many seconds in the strict simulator.
TEST(Slow, SimulationIsNoLockup) {
  constexpr size_t kItems = 20480;
  constexpr u32 kIterations = 1'000'000;
  const Session cl;
  const Buffer out = cl.buffer(std::vector<u32>(kItems, 3));
  const Kernel kernel = cl.kernel(R"(kernel void iterate(global uint* p, uint n) {
    uint x = p[get_global_id(0)];
    for (uint i = 0; i < n; ++i) x = x * x + i;
    p[get_global_id(0)] = x;
  })",
                                  "iterate");
  cl.launch(kernel, {kItems}, {256}, out, kIterations);
  u32 x = 3;
  for (u32 i = 0; i < kIterations; ++i) x = x * x + i;
  EXPECT_EQ(cl.read<u32>(out), std::vector<u32>(kItems, x));
  EXPECT_EQ(card().reset_count(), 0);
}

TEST(Hang, OfAnotherProgramIsResetAndNewWorkRuns) {
  Sums(kWords).add(1);
  reset_behind_the_drivers_back();
  EXPECT_EQ(card().reset_count(), 1);
  Sums sums(kWords);
  sums.add(2);
  EXPECT_TRUE(sums.are_right());
}

TEST(HangOnAFastCard, DoesNotMakeSlowSimulationBehindItLookLikeAnother) {
  const u32 resets = card().reset_count();
  const auto too_long = submit_fills(winsys::Placement::Gtt);
  std::vector<std::shared_ptr<winsys::BufferObject>> behind(4);
  for (auto& object : behind) object = submit_fills(winsys::Placement::Vram);
  behind.back()->wait_idle();
  EXPECT_EQ(card().reset_count(), resets + 1);
}

}  // namespace
}  // namespace r600cl::test
