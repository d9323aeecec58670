// The counts behind a profile, and the timing model beside figures published for real cards.
#include <gtest/gtest.h>

#include "tests/simulator/shader/code.h"
#include "tests/simulator/shader/rig.h"

namespace r600cl::test {
namespace {

using enum hw::AluOp;
using hw::DataFormat;

TEST(Counts, AreOfWavefrontsWhateverTheModeAndThreads) {
  for (const u32 threads : {0, 1, 3}) {
    Rig rig("cedar", threads == 0);
    rig.options.threads = threads;
    rig.memory.resize(size_t{500} * 100);
    Code code(rig.chip);
    code.global_id(x(5), 100).also(MulAddIeee, y(2), 0, 0, 0).when(PredSetGeInt, kLocalId, 70);
    code.fetch(3, kUncached, y(2))
        .fetch(4, kUncached, y(2))
        .lds(hw::LdsOp::Or, 0, 0)
        .store(5, 3)
        .end();
    // Of each group's four wavefronts, two skip the body. 30 work-items run it.
    const hw::ExecutionCounts counts = rig.work_groups(500, 100).run(code.words()).counts;
    const hw::ExecutionCounts expected{.work_groups = 500,
                                       .wavefronts = 2000,
                                       .alu_groups = 2000 * 2 + 1000,
                                       .alu_slots = 2000 * 3 + 1000,
                                       .multiply_adds = 2000,
                                       .cf_instructions = 2000 * 3 + 1000 * 4,
                                       .fetches = 1000 * 2,
                                       .stores = 1000,
                                       .memory_waits = 1000,
                                       .lds_accesses = 1000,
                                       .lds_stall_cycles = 500 * (8 + 14 + 2),
                                       .memory = counts.memory,
                                       .longest_wavefront = hw::wavefront_cycles(3, 7, 1)};
    EXPECT_EQ(counts, expected) << threads;
    EXPECT_EQ(counts.memory.read_bytes, 500 * 30 * 8);
    EXPECT_EQ(counts.memory.written_bytes, 500 * 30 * 4);
  }
}

TEST(Counts, AWholeClauseOfPairedLdsWritesIsCounted) {
  Rig rig("cypress", false);
  Code code(rig.chip);
  for (u32 i = 0; i < 128; ++i) code.lds(hw::LdsOp::WriteRel, 0, 0, 0).instruction().lds_offset = 1;
  EXPECT_EQ(rig.run(code.words()).counts.lds_accesses, 256);
}

// With the group's own four cycles, one bank takes the 64 that AMD's guide gives.
TEST(Counts, LanesInOneLdsBankTakeTurns) {
  for (const auto [stride, stalls] : {std::pair{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 4}, {32, 60}}) {
    Rig rig("cypress");
    rig.dispatch.lds_dwords = 2048;
    Code code(rig.chip);
    code.alu(MulUint24, x(2), kLocalId, 4 * stride).lds(hw::LdsOp::ReadRet, x(2)).move(x(2), kPop);
    EXPECT_EQ(rig.run(code.words()).counts.lds_stall_cycles, stalls) << stride;
  }
}

// By AMD's guide, lanes that read consecutive float2s meet no conflict, and float4s run at half the
// rate. By its manual, a chip with 16 banks gains nothing from a pair.
TEST(Counts, APairOfLdsReadsSharesTheBanks) {
  const auto stalls = [](const char* chip, int stride) {
    Rig rig(chip);
    Code code(rig.chip);
    code.alu(MulUint24, x(2), kLocalId, 4 * stride).alu(AddInt, y(2), x(2), 4);
    code.lds(hw::LdsOp::Read2Ret, x(2), y(2)).move(x(2), kPop);
    return rig.work_groups(1, rig.chip.wave_lanes).run(code.words()).counts.lds_stall_cycles;
  };
  EXPECT_EQ(stalls("cypress", 2), 0);
  EXPECT_EQ(stalls("cypress", 4), 4);
  EXPECT_EQ(stalls("cedar", 2), 4);
}

TEST(Occupancy, IsTheLeastThatAnyResourceAllows) {
  const hw::Chip& chip = *hw::find_chip("cypress");
  EXPECT_EQ(occupancy(chip, {.work_items = 64, .gprs = 4}), 8);
  EXPECT_EQ(occupancy(chip, {.work_items = 256, .gprs = 4}), 24);
  EXPECT_EQ(occupancy(chip, {.work_items = 64, .gprs = 44}), 5);
  EXPECT_EQ(occupancy(chip, {.work_items = 256, .gprs = 44}), 4);
  EXPECT_EQ(occupancy(chip, {.work_items = 128, .gprs = 4, .lds_bytes = 10000}), 6);
  EXPECT_EQ(occupancy(chip, {.work_items = 64, .gprs = 4, .stack_entries = 16}), 3);
  EXPECT_EQ(occupancy(chip, {.work_items = 256, .gprs = 63}), 0);
  EXPECT_EQ(occupancy(chip, {.work_items = 256, .gprs = 4}, 128), 12);
}

// docs/internals/timing-model.md gives each figure's source, and says which ones the model
// was not fitted to.
class PublishedFigure : public testing::Test {
 protected:
  static constexpr u32 kItems = 20 * 64 * 24;  // fills every SIMD evenly
  static constexpr u32 kTrips = 20;

  static double items_per_second(Rig& rig, const Code& code, u32 group_size, double mhz = 850) {
    const sim::Outcome outcome = rig.work_groups(kItems / group_size, group_size).run(code.words());
    EXPECT_EQ(describe(outcome), "finished");
    return kItems * mhz * 1e6 / double(outcome.time.cycles);
  }

  // A loop that loads so many float4s, and has so many full groups, its own count included.
  static Code loop_of(const hw::Chip& chip, u32 fetches, u32 groups) {
    Code code(chip);
    code.move(x(2), kTrips).also(LshlInt, y(2), kLocalId, 4).loop();
    for (u32 i = 0; i < fetches; ++i) code.fetch(3, kCached, y(2), {DataFormat::X32Y32Z32W32});
    for (u32 i = 2; i < groups; ++i) {
      if (i % 25 == 0) code.end_clause();
      code.move(x(4), 0);
    }
    code.alu(SubInt, x(2), x(2), 1).break_when(PredSetEInt, x(2), 0).end_loop();
    return code;
  }

  static double pyrit_keys_per_second(const char* chip, u32 groups_per_block, double mhz) {
    constexpr u32 kBlocksPerKey = 16380;
    Rig rig(chip, false);
    rig.dispatch = {.gprs = 44, .stack_entries = 2};
    return items_per_second(rig, loop_of(rig.chip, 0, groups_per_block), 64, mhz) * kTrips /
           kBlocksPerKey;
  }

  static void expect_within(double percent, double modelled, double published) {
    fmt::print("modelled {:.0f}, published {:.0f}: {:+.1f}%\n", modelled, published,
               100 * (modelled / published - 1));
    EXPECT_NEAR(modelled, published, published * percent / 100);
  }

  Rig rig_{"cypress", false};
};

TEST_F(PublishedFigure, Pyrit) {
  expect_within(2, pyrit_keys_per_second("cypress", 375, 850), 44600);
  expect_within(2, pyrit_keys_per_second("juniper", 375, 850), 22000);
  expect_within(2, pyrit_keys_per_second("cypress", 204, 900), 86011);
  expect_within(2, pyrit_keys_per_second("juniper", 237, 850), 35000);
}

TEST_F(PublishedFigure, PeakArithmetic) {
  constexpr u32 kMultiplyAdds = 2048;
  const auto gflops = [&](double per_group) {
    const Code code = loop_of(rig_.chip, 0, std::lround(kMultiplyAdds / per_group));
    rig_.dispatch.stack_entries = 2;
    return items_per_second(rig_, code, 256) * kTrips * kMultiplyAdds * 2e-9;
  };
  expect_within(1, gflops(5), 2720);
  expect_within(2, gflops(3.9), 2139);
}

// Each step of 8 by 8 by 4 takes 16 float4s and 256 multiply-adds.
TEST_F(PublishedFigure, HandWrittenSgemm) {
  rig_.dispatch = {.gprs = 35, .stack_entries = 2, .traces_memory = true};
  const double steps = items_per_second(rig_, loop_of(rig_.chip, 16, 54), 64) * kTrips;
  expect_within(11, steps * 512e-9, 0.73 * 2720);
}

}  // namespace
}  // namespace r600cl::test
