// The model of caches and memory channels, and the rates published for real cards beside it.
// docs/internals/timing-model.md gives each figure's source.
#include <functional>

#include <gtest/gtest.h>

#include "tests/simulator/shader/code.h"
#include "tests/simulator/shader/rig.h"

namespace r600cl::test {
namespace {

using enum hw::AluOp;

constexpr u32 kGroup = 256;
constexpr u32 kInputDwords = 1 << 24;  // the output follows

// Programs whose loads take a byte address from y(2), and whose stores take an index from x(2).
class Traced {
 public:
  explicit Traced(std::string_view chip = "cypress") : rig(chip, false), code(rig.chip) {
    rig.memory.resize(kInputDwords + kInputDwords / 4);
    rig.dispatch = {.gprs = 12, .stack_entries = 2, .traces_memory = true};
  }

  void load(u32 dwords, u8 resource = kUncached, u32 gpr = 3, Register address = y(2)) {
    code.fetch(gpr, resource, address, {hw::data_format(dwords, 4)});
  }

  // From the index of an element in z(2).
  void address(u32 dwords) {
    code.alu(MulUint24, y(2), z(2), 4 * dwords).alu(MulAddUint24, x(2), z(2), dwords, kInputDwords);
  }

  void copy(u32 dwords) {
    address(dwords);
    load(dwords);
    code.store(2, 3, (1 << dwords) - 1);
  }

  sim::Outcome run(u32 groups, u32 size = kGroup) {
    const sim::Outcome outcome = rig.work_groups(groups, size).run(code.words());
    EXPECT_EQ(describe(outcome), "finished");
    return outcome;
  }

  double gigabytes_per_second(double bytes, u64 cycles) const {
    return bytes * rig.chip.board.engine_mhz / 1000 / double(cycles);
  }

  double rate(u32 bytes_per_item, u32 groups, u32 size = kGroup) {
    return gigabytes_per_second(double(bytes_per_item) * groups * size,
                                run(groups, size).time.cycles);
  }

  Rig rig;
  Code code;
};

void expect_within(double percent, std::string_view what, double modelled, double published) {
  fmt::print("{}: modelled {:.1f}, published {:.1f}: {:+.0f}%\n", what, modelled, published,
             100 * (modelled / published - 1));
  EXPECT_NEAR(modelled, published, published * percent / 100) << what;
}

// Each work-item reads 16 vectors, a work-group's width apart, and stores one dword. A clause has
// eight fetches.
double clpeak_rate(std::string_view chip, u32 width, u8 resource) {
  constexpr u32 kVectors = 16;
  Traced test(chip);
  const u32 dwords = std::min(width, 4U);
  const u32 parts = width / dwords;
  test.code.alu(MulUint24, z(2), kGroupId, kGroup * kVectors).alu(AddInt, z(2), z(2), kLocalId);
  test.code.alu(MulUint24, y(2), z(2), 4 * width);
  for (u32 first = 0; first < kVectors * parts; first += 8) {
    for (u32 i = 0; i < 8; ++i) {
      const u32 fetch = first + i;
      test.code.alu(AddInt, x(4 + i), y(2),
                    fetch / parts * kGroup * 4 * width + fetch % parts * 16);
    }
    for (u32 i = 0; i < 8; ++i) test.load(dwords, resource, 4 + i, x(4 + i));
  }
  test.code.global_id(x(2), kGroup).alu(AddInt, x(2), x(2), kInputDwords).store(2, 4);
  return test.rate(4 * width * kVectors, std::min(1200U, kInputDwords / kGroup / kVectors / width));
}

using Rates = std::array<double, 5>;  // of float to float16

Rates expect_clpeak(std::string_view chip, u8 resource, const Rates& published,
                    const Rates& percent = {25, 25, 25, 25, 25}) {
  Rates rates{};
  for (u32 i = 0; i < rates.size(); ++i) {
    rates[i] = clpeak_rate(chip, 1 << i, resource);
    expect_within(percent[i], fmt::format("{} float{}", chip, 1 << i), rates[i], published[i]);
  }
  return rates;
}

TEST(PublishedRate, ClpeakReadsOnCypress) {
  for (const u8 resource : {kCached, kUncached}) {
    const Rates rates = expect_clpeak("cypress", resource, {127.53, 125.89, 94.18, 64.77, 34.23});
    EXPECT_TRUE(std::ranges::is_sorted(rates, std::greater()));
  }
}

// No constant was fitted to these two. The model has no cause for Cayman's slow float4.
TEST(PublishedRate, ClpeakReadsOnOtherChips) {
  expect_clpeak("cayman", kUncached, {154.77, 141.49, 82.39, 70.60, 39.35}, {15, 15, 60, 15, 15});
  expect_clpeak("palm", kUncached, {6.92, 7.16, 7.03, 3.62, 1.91}, {10, 10, 10, 10, 10});
}

double copy_rate(u32 dwords, const std::function<void(Code&)>& permute = [](Code&) {}) {
  Traced test;
  test.code.global_id(z(2), kGroup);
  permute(test.code);
  test.copy(dwords);
  return test.rate(8 * dwords, 2400);
}

TEST(PublishedRate, Copies) {
  expect_within(5, "dwords", copy_rate(1), 96);
  expect_within(12, "16 bytes a lane", copy_rate(4), 127);
  const auto rotate = [](Code& code) {
    code.alu(AddInt, w(2), z(2), 15).alu(BfiInt, z(2), 15, w(2), z(2));
  };
  expect_within(5, "rotated", copy_rate(1, rotate), 93);
  const auto reverse_every_other = [](Code& code) {
    code.alu(AndInt, w(2), z(2), 1).alu(CndEInt, w(2), w(2), 62, 0).alu(XorInt, z(2), z(2), w(2));
  };
  expect_within(5, "split", copy_rate(1, reverse_every_other), 90);
  const auto shift = [](Code& code) { code.alu(AddInt, z(2), z(2), 1); };
  expect_within(25, "unaligned", copy_rate(1, shift), 92);
}

// AMD's compiler loads on that path too, with an atomic that only returns.
TEST(PublishedRate, CopyOnTheCompletePath) {
  Traced test;
  test.code.global_id(z(2), kGroup).return_slot(4);
  test.address(1);
  test.code.move(x(5), z(2)).rat(hw::RatOp::NopRtn, 5, 4).acknowledged().wait_ack();
  test.code.fetch(3, kReturned, z(4)).rat(hw::RatOp::StoreRaw, 2, 3);
  test.code.last<hw::RatWrite>().access.mask = 1;
  expect_within(10, "complete path", test.rate(8, 2400), 18);
}

// Work-groups of 1 by 64 copy a matrix that is 1024 elements wide.
sim::Outcome copy_columns(Traced& test, u32 dwords) {
  test.code.alu(MulAddUint24, z(2), kLocalId, 1024, kGroupId);
  test.copy(dwords);
  return test.run(1024, 64);
}

TEST(PublishedRate, CopyByColumns) {
  Traced test;
  const u64 cycles = copy_columns(test, 4).counts.memory.channel_cycles;
  expect_within(25, "columns", test.gigabytes_per_second(32 * 1024 * 64, cycles), 7);
}

TEST(MemoryModel, StaysWithinTheWorstCase) {
  for (const char* chip : {"cedar", "cypress", "cayman"}) {
    Traced test(chip);
    const sim::Outcome outcome = copy_columns(test, 1);
    EXPECT_EQ(outcome.time.bound, hw::Bound::Memory);
    // The worst case is rounded down, and the model to the nearest.
    EXPECT_LE(outcome.time.cycles - 1,
              worst_case_cycles(test.rig.chip, outcome.counts) / test.rig.chip.simds());
  }
}

// One wavefront reads so many bytes four times over.
hw::MemoryTraffic reread(u32 bytes) {
  Traced test;
  test.code.move(x(2), 0).loop().alu(MulAddUint24, y(2), kLocalId, 16, x(2));
  test.code.alu(AndInt, y(2), y(2), bytes - 1);
  test.load(4, kCached);
  test.code.alu(AddInt, x(2), x(2), 1024).break_when(PredSetEInt, x(2), 4 * bytes).end_loop();
  return test.run(1, 64).counts.memory;
}

TEST(MemoryModel, CachesHoldTheirSizeAndNoMore) {
  EXPECT_EQ(reread(8 << 10).l2_bytes, 8 << 10);
  EXPECT_EQ(reread(8 << 10).cached_clauses, 3 * 8);
  EXPECT_EQ(reread(16 << 10).l2_bytes, 4 * 16 << 10);
  EXPECT_NEAR(reread(512 << 10).read_bytes, 512 << 10, 20 << 10);
  EXPECT_EQ(reread(1 << 20).read_bytes, 4 << 20);
}

TEST(MemoryModel, WorkGroupsShareL2) {
  Traced test;
  test.code.alu(MulUint24, y(2), kLocalId, 4);
  test.load(1, kCached);
  const hw::MemoryTraffic traffic = test.run(100).counts.memory;
  EXPECT_EQ(traffic.read_bytes, 4 * kGroup);
  EXPECT_EQ(traffic.l2_bytes, 4 * kGroup * test.rig.chip.simds());
}

TEST(MemoryModel, ASampleScalesToTheWholeWhateverTheThreads) {
  for (const u32 threads : {1, 3}) {
    Traced test;
    test.rig.options.threads = threads;
    test.code.global_id(z(2), kGroup);
    test.copy(1);
    const hw::MemoryTraffic traffic = test.run(5000).counts.memory;
    EXPECT_EQ(traffic.read_bytes, 5000 * kGroup * 4);
    EXPECT_EQ(traffic.written_bytes, 5000 * kGroup * 4);
  }
}

}  // namespace
}  // namespace r600cl::test
