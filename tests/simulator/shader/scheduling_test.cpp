// The order in which things happen: strict mode's unkindness, hangs, and stopping.
#include <set>
#include <thread>

#include <gmock/gmock.h>

#include "hardware/isa/floats.h"
#include "tests/simulator/shader/code.h"
#include "tests/simulator/shader/rig.h"

namespace r600cl::test {
namespace {

using enum hw::AluOp;
using hw::LdsOp;
using hw::RatOp;
using testing::HasSubstr;
using testing::StartsWith;

// What a strict run of two groups of 128 leaves in memory, for each of a few seeds.
std::set<std::vector<u32>> memories_after(void (*write)(Code&)) {
  std::set<std::vector<u32>> memories;
  for (u32 seed = 1; seed <= 12; ++seed) {
    Rig rig("cedar");
    Rig again("cedar");
    Code code(rig.chip);
    write(code);
    for (Rig* each : {&rig, &again}) {
      each->options.seed = seed;
      EXPECT_EQ(describe(each->work_groups(2, 128).run(code.words())), "finished");
    }
    EXPECT_EQ(rig.memory, again.memory) << "seed " << seed;
    memories.insert(rig.memory);
  }
  return memories;
}

TEST(StrictMode, TheSeedOrdersWorkGroups) {
  EXPECT_EQ(memories_after([](Code& c) { c.store(0, 1); }).size(), 2);
}

TEST(StrictMode, TheSeedOrdersWavefronts) {
  EXPECT_GT(memories_after([](Code& c) {
              c.move(x(2), 0)
                  .alu(AddInt, x(3), kLocalId, 1)
                  .also(Mov, w(3), 0)
                  .rat(RatOp::CmpxchgInt, 2, 3);
            }).size(),
            2);
}

TEST(StrictMode, TheSeedChoosesHardwareIdsAndGarbage) {
  const auto stored = [](Code& c) { c.global_id(x(3), 128).store(3, 2); };
  EXPECT_GT(memories_after([](Code& c) {
              c.move(x(2), Register{hw::sel::kHwWaveId}).global_id(x(3), 128).store(3, 2);
            }).size(),
            10);
  EXPECT_EQ(memories_after(stored).size(), 12);
  EXPECT_EQ(memories_after([](Code& c) {
              c.lds(LdsOp::ReadRet, 0).move(x(2), kPop).global_id(x(3), 128).store(3, 2);
            }).size(),
            12);
}

TEST(StrictMode, ApproximationsVaryWithinTheirBound) {
  const auto memories = memories_after([](Code& c) {
    c.alu(AddInt, x(2), kLocalId, 1)
        .alu(IntToFlt, x(2), x(2))
        .alu(RecipIeee, x(2), x(2))
        .store(0, 2);
  });
  EXPECT_EQ(memories.size(), 12);
  double worst = 0;
  for (const std::vector<u32>& memory : memories) {
    for (u32 id = 0; id < 128; ++id) {
      worst = std::max(worst, std::abs(double{hw::as_float(memory[id])} * (id + 1) - 1));
    }
  }
  EXPECT_LE(worst, 0x1p-21);
  EXPECT_GT(worst, 0x1p-22);
}

TEST(StrictMode, ApproximationsCanBeHeldAtEitherEnd) {
  for (const auto end : {Approximation::Low, Approximation::High}) {
    Rig rig("cayman");
    rig.options.approximation = end;
    rig.run(Code(rig.chip).alu(Sin, x(2), 0.125F).store(0, 2).words());
    EXPECT_NEAR(hw::as_float(rig.memory[0]),
                std::sqrt(0.5) + (end == Approximation::Low ? -0.0008 : 0.0008), 1e-6);
  }
}

// Atomics are exempt from the rule against races, so one can watch for another wavefront's.
TEST(StrictMode, StoresAreHeldBackUntilTheirWaitAck) {
  for (const bool waits : {false, true}) {
    Rig rig("cypress");
    Code code(rig.chip);
    code.move(x(2), 0)
        .also(Mov, y(2), 0)
        .move(x(3), 1)
        .when(PredSetEInt, kLocalId, 0)
        .rat(RatOp::Add, 2, 3)
        .acknowledged();
    if (waits) code.wait_ack();
    code.end()
        .barrier()
        .when(PredSetEInt, kLocalId, 64)
        .fetch(4, kUncached, x(2))
        .store(0, 4)
        .end()
        .barrier();
    EXPECT_EQ(describe(rig.work_groups(1, 128).run(code.words())), "finished");
    EXPECT_EQ(rig.memory[64], waits ? 1 : 0);
    EXPECT_EQ(rig.memory[0], 1);
  }
}

class Hangs : public testing::TestWithParam<bool> {
 protected:
  Hangs() {
    rig_.options.allowed = {hw::Rule::DivergentBarrier};
    rig_.options.threads = 3;
    rig_.work_groups(60000, 256);
  }

  Rig rig_{"cedar", GetParam()};
  Code code_{rig_.chip};
};

TEST_P(Hangs, AnEndlessLoopCostsLittleMoreThanOneWavefrontsTime) {
  rig_.dispatch.cycle_budget = 20'000'000;
  const sim::Outcome outcome = rig_.run(code_.loop().alu(AddInt, x(0), x(0), 1).end_loop().words());
  EXPECT_THAT(describe(outcome), StartsWith("hung: a wavefront of work-group"));
  const u64 trips = rig_.dispatch.cycle_budget / hw::wavefront_cycles(1, 2, 0);
  EXPECT_GE(outcome.counts.alu_groups, trips);
  EXPECT_LE(outcome.counts.alu_groups, 3 * trips * rig_.options.threads);
}

TEST_P(Hangs, AnEndlessLoopWithABarrierReachesTheLimit) {
  rig_.dispatch.cycle_budget = 200'000;
  EXPECT_THAT(describe(rig_.run(code_.loop().barrier().end_loop().words())), StartsWith("hung"));
}

TEST_P(Hangs, ShortGroupsAddUpToTheLimit) {
  rig_.dispatch.cycle_budget = 10'000;
  const sim::Outcome outcome = rig_.run(code_.move(x(2), 0).words());
  EXPECT_THAT(describe(outcome), StartsWith("hung: the dispatch has run past the limit"));
  EXPECT_LT(outcome.counts.work_groups, 30000);
}

TEST_P(Hangs, ABarrierThatSomeSkipHangsAtOnce) {
  code_.when(PredSetGeInt, kLocalId, 96).barrier().end();
  EXPECT_THAT(describe(rig_.run(code_.words())), HasSubstr("5 of the 8 wavefronts"));
}

TEST_P(Hangs, AWavefrontMayWaitForAnother) {
  rig_.work_groups(1, 64).dispatch.cycle_budget = 100'000'000;
  code_.lds(LdsOp::Write, 0, 0).barrier().when(PredSetGeInt, 31, kLocalId).loop();
  code_.lds(LdsOp::OrRet, 0, 0).move(x(2), kPop).break_when(PredSetNeInt, x(2), 0).end_loop();
  code_.end().lds(LdsOp::Or, 0, 1);
  EXPECT_EQ(describe(rig_.run(code_.words())), "finished");
}

TEST_P(Hangs, CancellingStopsEveryThread) {
  std::atomic<bool> cancel = false;
  rig_.dispatch.cancel = &cancel;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    cancel = true;
  });
  EXPECT_EQ(describe(rig_.run(code_.loop().end_loop().words())), "cancelled");
}

INSTANTIATE_TEST_SUITE_P(, Hangs, testing::Bool());

}  // namespace
}  // namespace r600cl::test
