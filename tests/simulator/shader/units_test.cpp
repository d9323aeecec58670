// What each unit does, in both modes, for each kind of chip and each kind of host.
#include <numeric>

#include <gmock/gmock.h>

#include "hardware/isa/evaluate.h"
#include "tests/simulator/shader/code.h"
#include "tests/simulator/shader/rig.h"

namespace r600cl::test {
namespace {

using enum hw::AluOp;
using hw::DataFormat;
using hw::LdsOp;
using hw::RatOp;
using sim::HostVectors;
using testing::Each;

constexpr u32 kOut = 2048;  // the dword at which results start

u32 noise(u32 index) { return (index + 1) * 2654435761U; }

// Runs of addresses that the units tell apart: consecutive, one, near, strided, scattered.
constexpr std::array<u32, 7> kSteps{1, 0, ~0U, 2, 4, 7, 101};

class Units : public testing::TestWithParam<std::tuple<const char*, bool, HostVectors>> {
 protected:
  Units() {
    rig_.options.vectors = std::get<2>(GetParam());
    for (u32 i = 0; i < kOut; ++i) rig_.memory[i] = noise(i);
  }

  // Runs the code, which starts afresh.
  void run() {
    EXPECT_EQ(describe(rig_.run(code_->words())), "finished");
    code_.emplace(rig_.chip);
  }

  // The same, and gives what each work-item leaves in the register.
  std::vector<u32> run_for(Register result) {
    const u32 size = rig_.dispatch.work_group_size[0];
    code().global_id(x(11), size).alu(AddInt, x(11), x(11), kOut).move(x(10), result).store(11, 10);
    run();
    return {&rig_.memory[kOut], &rig_.memory[kOut + size * rig_.dispatch.work_groups[0]]};
  }

  std::vector<u32> for_each_item(const std::function<u32(u32)>& value) const {
    std::vector<u32> values(rig_.dispatch.work_group_size[0] * rig_.dispatch.work_groups[0]);
    for (u32 id = 0; id < values.size(); ++id) values[id] = value(id);
    return values;
  }

  Code& code() { return *code_; }

  Rig rig_{std::get<0>(GetParam()), std::get<1>(GetParam())};
  std::optional<Code> code_{rig_.chip};
};

TEST_P(Units, EveryOpcodeGivesAcrossLanesWhatItGivesAlone) {
  constexpr auto kValues =
      std::to_array<u32>({0, 1, 31, 0x00800000, 0x3F000000, 0xBFC00000, 0x4F000000, 0x7F800000,
                          0x7FC00000, 0x80000000, 0x80000001, ~0U, 0x12345678});
  const auto operand = [&](u32 id, u32 number) {
    return kValues[std::array{id, id / 13, id / 5}[number] % kValues.size()];
  };
  rig_.work_groups(1, 169);
  for (u32 i = 0; i < 4 * 169; ++i) rig_.memory[i] = operand(i / 4, i % 4 % 3);

  for (u32 number = 0; number < 2 * hw::kAluOps.size(); ++number) {
    const auto op = static_cast<hw::AluOp>(number % hw::kAluOps.size());
    if (info(op).special() || !has_opcode(rig_.chip, op)) continue;
    if ((info(op).approximate() || op == FltToInt) && rig_.options.strict) continue;
    code().alu(LshlInt, x(2), kLocalId, 4).fetch(3, kCached, x(2), {DataFormat::X32Y32Z32W32});
    code().alu(op, y(4), x(3), y(3), z(3));
    rig_.options.jit = number < hw::kAluOps.size();
    const std::vector<u32> results = run_for(y(4));
    for (u32 id = 0; id < results.size(); ++id) {
      const u32 expected = hw::evaluate(op, operand(id, 0), operand(id, 1), operand(id, 2));
      const bool both_nan = info(op).result == hw::AluType::Float &&
                            std::isnan(hw::as_float(expected)) &&
                            std::isnan(hw::as_float(results[id]));
      ASSERT_TRUE(results[id] == expected || both_nan) << info(op).name << " in lane " << id;
    }
  }
}

TEST_P(Units, WorkItemsKnowTheirPlaceInThreeDimensions) {
  rig_.dispatch.work_group_size = {5, 3, 7};
  rig_.dispatch.work_groups = {2, 3, 2};
  code().alu(MulAddUint24, x(2), z(1), 3, y(1)).alu(MulAddUint24, x(2), x(2), 2, x(1));
  code().alu(MulAddUint24, x(2), x(2), 7, z(0)).alu(MulAddUint24, x(2), x(2), 3, y(0));
  code().alu(MulAddUint24, x(2), x(2), 5, x(0)).store(2, 2);
  std::vector<u32> expected = rig_.memory;
  std::iota(expected.begin(), expected.begin() + 105 * 12, 0);
  run();
  EXPECT_EQ(rig_.memory, expected);
}

TEST_P(Units, ModifiersApplyInTheirOrder) {
  code().alu(IntToFlt, x(2), kLocalId).alu(Add, x(2), x(2), -8.0F).alu(Add, x(3), x(2), 3.0F);
  code().instruction().src[0].abs = code().instruction().src[0].neg = true;
  code().instruction().omod = hw::OutputModifier::Half;
  code().instruction().clamp = true;
  EXPECT_EQ(run_for(x(3)), for_each_item([](u32 id) {
              return hw::bits_of(std::clamp((3 - std::abs(float(id) - 8)) / 2, 0.0F, 1.0F));
            }));
}

TEST_P(Units, APredicateChoosesTheLanesThatWrite) {
  rig_.constants[5] = 20;
  code().move(x(2), 5).also(Mov, y(2), 6).alu(PredSetGtInt, x(3), kLocalId, constant(5));
  code().instruction().update_pred = true;
  code().move(x(2), 70).instruction().pred_sel = hw::PredicateSelect::WhereOne;
  code().move(y(2), 800).instruction().pred_sel = hw::PredicateSelect::WhereZero;
  code().alu(AddInt, x(2), x(2), y(2));
  EXPECT_EQ(run_for(x(2)), for_each_item([](u32 id) { return id > 20 ? 76 : 805; }));
}

TEST_P(Units, EachLaneIndexesRegistersOnItsOwn) {
  for (u32 i = 0; i < 4; ++i) code().move(y(4 + i), 10 * i);
  code().alu(AndInt, x(2), kLocalId, 3).alu(MovaInt, x(0), x(2)).move(relative(y(4)), kLocalId);
  code().alu(LshrInt, x(2), kLocalId, 4).alu(MovaInt, x(0), x(2)).move(x(3), relative(y(4)));
  EXPECT_EQ(run_for(x(3)),
            for_each_item([](u32 id) { return id % 4 == id / 16 ? id : id / 16 * 10; }));
}

TEST_P(Units, ADotProductTakesFourSlots) {
  code()
      .alu(IntToFlt, x(2), kLocalId)
      .alu(Dot4Ieee, x(3), x(2), 2.0F)
      .also(Dot4Ieee, y(3), x(2), x(2));
  code().also(Dot4Ieee, z(3), 3.0F, 4.0F).also(Dot4Ieee, w(3), 1.0F, 1.0F);
  EXPECT_EQ(run_for(z(3)),
            for_each_item([](u32 id) { return hw::bits_of(float(id * id + 2 * id + 13)); }));
}

TEST_P(Units, FourSlotsPackAByteEach) {
  code()
      .alu(IntToFlt, x(2), kLocalId)
      .alu(FltToUint4, x(3), x(2))
      .also(FltToUint4, y(3), 0x12 + 0.75F);
  code().also(FltToUint4, z(3), float{0x734}).also(FltToUint4, w(3), float{0xFE});
  EXPECT_EQ(run_for(y(3)), for_each_item([](u32 id) { return 0xFE341200 | id; }));
}

TEST_P(Units, FetchesReadEachFormatInEachPattern) {
  using enum DataFormat;
  rig_.work_groups(1, 75);
  for (const DataFormat format :
       {X8, X8Y8, X8Y8Z8W8, X16, X16Y16, X16Y16Z16W16, X32, X32Y32, X32Y32Z32, X32Y32Z32W32}) {
    const u32 bytes = info(format).component_bytes;
    const u32 unit = std::min(info(format).bytes(), 4U);
    for (u32 round = 0; const u32 step : kSteps) {
      const bool is_signed = ++round % 2 == 0;
      const u32 channel = round % info(format).components;
      code().alu(MulLoInt, x(2), kLocalId, step).alu(AddInt, x(2), x(2), 83);
      code()
          .alu(AndInt, x(2), x(2), 1023)
          .alu(MulLoInt, x(2), x(2), unit)
          .move(Register::gpr(3, channel), 9);
      code()
          .when(PredSetNeInt, kLocalId, 16)
          .fetch(3, kCached, x(2), {.data = format, .is_signed = is_signed})
          .end();
      const auto element = [&](u32 id) -> u32 {
        const u32 address = (id * step + 83) % 1024 * unit + channel * bytes;
        const u32 unused = 32 - 8 * bytes;
        const u32 at_top = noise(address / 4) >> address % 4 * 8 << unused;
        if (id == 16) return 9;
        return is_signed ? static_cast<i32>(at_top) >> unused : at_top >> unused;
      };
      ASSERT_EQ(run_for(Register::gpr(3, channel)), for_each_item(element))
          << info(format).name << ", step " << step;
    }
  }
}

TEST_P(Units, AFetchReachesTheLastByteOfItsResource) {
  rig_.memory.back() = 0xAB000000;
  code().move(x(2), u32(4 * rig_.memory.size() - 1)).fetch(2, kCached, x(2), {DataFormat::X8});
  EXPECT_THAT(run_for(x(2)), Each(0xAB));
}

TEST_P(Units, ATextureFetchLoadsTexels) {
  code().move(y(0), 2).also(Mov, z(0), 0).also(Mov, w(0), 0);
  code().fetch(hw::TextureFetch{.resource = kTexture, .dst = {2}});
  EXPECT_EQ(run_for(x(2)), for_each_item([](u32 id) { return noise(128 + id); }));
}

TEST_P(Units, StoresWriteTheirLanesAndNothingElse) {
  rig_.work_groups(1, 75);
  for (const u32 width : {1, 2, 4}) {
    for (const u32 step : kSteps) {
      if (step == 0) continue;
      code().alu(MulLoInt, x(2), kLocalId, step).alu(AddInt, x(2), x(2), 83);
      code().alu(AndInt, x(2), x(2), 1023).alu(MulLoInt, x(2), x(2), width);
      for (u32 i = 0; i < 4; ++i)
        code().alu(AddInt, Register::gpr(3, i), kLocalId, noise(i + step));
      code().when(PredSetNeInt, kLocalId, 16).store(2, 3, (1 << width) - 1).end();
      std::vector<u32> expected = rig_.memory;
      for (u32 i = 0; i < 75 * width; ++i) {
        const u32 id = i / width;
        if (id != 16)
          expected[(id * step + 83) % 1024 * width + i % width] = id + noise(i % width + step);
      }
      run();
      ASSERT_EQ(rig_.memory, expected) << width << " dwords, step " << step;
    }
  }
}

TEST_P(Units, NarrowStoresOfManyGroupsShareDwords) {
  rig_.work_groups(20, 35).options.threads = 3;
  for (const auto [bytes, step] : {std::pair{1U, 1U}, {1, 3}, {2, 1}, {2, 3}}) {
    const u32 ones = (1 << 8 * bytes) - 1;
    code().global_id(x(2), 35).alu(MulUint24, x(3), x(2), 77).alu(AndInt, x(3), x(3), ones);
    code().alu(MulUint24, x(2), x(2), step);
    if (rig_.chip.is_cayman()) {
      code().rat(bytes == 1 ? RatOp::StoreByte : RatOp::StoreShort, 2, 3);
    } else {
      code().alu(MulUint24, y(2), x(2), 8 * bytes).alu(LshrInt, x(2), y(2), 5);
      code().alu(LshlInt, x(3), x(3), y(2)).also(LshlInt, w(3), ones, y(2)).rat(RatOp::Mskor, 2, 3);
    }
    std::vector<u32> expected = rig_.memory;
    for (u32 id = 0; id < 700; ++id) {
      const u32 value = 77 * id;
      std::memcpy(reinterpret_cast<u8*>(expected.data()) + id * step * bytes, &value, bytes);
    }
    run();
    ASSERT_EQ(rig_.memory, expected) << bytes << " bytes, step " << step;
  }
}

TEST_P(Units, AMaskedStoreTakesAnyMask) {
  for (const auto [value, mask] : {std::pair{0x120U, 0xFF0U}, {0x1200, 0xFFFF00}, {0x101, 0xFF}}) {
    code().move(x(3), value).also(Mov, w(3), mask).rat(RatOp::Mskor, 0, 3);
    std::vector<u32> expected = rig_.memory;
    for (u32 id = 0; id < 64; ++id) expected[id] = (expected[id] & ~mask) | value;
    run();
    ASSERT_EQ(rig_.memory, expected) << mask;
  }
}

TEST_P(Units, AnAtomicAddGivesEachWorkItemATicketOfItsOwn) {
  rig_.work_groups(16, 128).options.threads = 3;
  rig_.memory[0] = 0;
  code().return_slot(3).move(x(3), 1).move(x(2), 0).rat(RatOp::AddRtn, 2, 3).acknowledged();
  code().wait_ack().fetch(4, kReturned, z(3));
  std::vector<u32> tickets = run_for(x(4));
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, for_each_item(std::identity{}));
  EXPECT_EQ(rig_.memory[0], 2048);
}

TEST_P(Units, CompareAndExchangeTakesItsOperandFromTheChipsChannel) {
  code()
      .move(x(3), 5)
      .also(Mov, z(3), noise(1))
      .also(Mov, w(3), noise(2))
      .rat(RatOp::CmpxchgInt, 0, 3);
  std::vector<u32> expected = rig_.memory;
  expected[rig_.chip.is_cayman() ? 1 : 2] = 5;
  run();
  EXPECT_EQ(rig_.memory, expected);
}

TEST_P(Units, WavefrontsShareLdsAcrossABarrier) {
  rig_.work_groups(3, 200);
  for (const u32 step : kSteps) {
    if (step == 0) continue;
    const auto address_of = [&](Register id) {
      code().alu(MulLoInt, x(2), id, 4 * step).alu(AndInt, x(2), x(2), 4095);
    };
    address_of(kLocalId);
    code()
        .global_id(x(3), 200)
        .lds(LdsOp::Write, x(2), x(3))
        .barrier()
        .alu(SubInt, x(3), 199, kLocalId);
    address_of(x(3));
    code()
        .lds(LdsOp::ReadRet, x(2))
        .lds(LdsOp::ReadRet, 0)
        .move(x(4), kPop)
        .alu(SubInt, x(4), kPop, x(4));
    ASSERT_EQ(run_for(x(4)), for_each_item([](u32 id) { return id % 200 - 199; })) << step;
  }
}

TEST_P(Units, LdsHoldsBytesAndShorts) {
  code()
      .alu(LshlInt, x(2), kLocalId, 2)
      .alu(AddInt, x(2), x(2), 1)
      .lds(LdsOp::ByteWrite, kLocalId, x(2));
  code().barrier().alu(AndInt, x(3), kLocalId, 62).lds(LdsOp::ShortReadRet, x(3)).move(x(4), kPop);
  code().lds(LdsOp::UbyteReadRet, kLocalId).alu(AddInt, x(4), kPop, x(4));
  EXPECT_EQ(run_for(x(4)), for_each_item([](u32 id) {
              const u32 low = 4 * (id & 62) + 1;
              return static_cast<i16>(low | (low + 4) << 8) + 4 * id + 1;
            }));
}

TEST_P(Units, LdsAtomicsTakeTurns) {
  rig_.work_groups(2, 128);
  code()
      .when(PredSetEInt, kLocalId, 0)
      .lds(LdsOp::Write, 0, 0)
      .lds(LdsOp::Write, 4, 0)
      .end()
      .barrier();
  code()
      .lds(LdsOp::Add, 0, kLocalId)
      .lds(LdsOp::MaxUintRet, 4, kLocalId)
      .move(x(2), kPop)
      .barrier();
  code()
      .lds(LdsOp::ReadRet, 0)
      .lds(LdsOp::ReadRet, 4)
      .move(x(2), kPop)
      .alu(AddInt, x(2), kPop, x(2));
  EXPECT_THAT(run_for(x(2)), Each(127 * 64 + 127));
}

// As the hardware only counts wavefronts. It is undefined in OpenCL, so strict mode would report
// it.
TEST_P(Units, WavefrontsMayMeetAtDifferentBarriers) {
  rig_.options.allowed = {hw::Rule::DivergentBarrier};
  rig_.work_groups(1, 2 * rig_.chip.wave_lanes);
  code().move(x(2), 1).when(PredSetGeInt, kLocalId, rig_.chip.wave_lanes);
  code().alu(AddInt, x(3), kLocalId, 100).barrier().alu(AddInt, x(2), x(2), x(3)).otherwise();
  code().move(x(3), 7).barrier().alu(AddInt, x(2), x(2), x(3)).end();
  EXPECT_EQ(run_for(x(2)),
            for_each_item([&](u32 id) { return id >= rig_.chip.wave_lanes ? id + 101 : 8; }));
}

TEST_P(Units, ScratchMemoryIsPrivateToALane) {
  const hw::MemoryAccess access{.data_gpr = 0,
                                .index_gpr = 2,
                                .acknowledge = true,
                                .mark = true,
                                .element_dwords = 4,
                                .array_size = 3};
  code().alu(AndInt, x(2), kLocalId, 3).add(hw::ScratchWrite{.access = access}).wait_ack();
  code().fetch(hw::ScratchRead{.src = {2}, .indexed = true, .array_size = 3, .dst = {3}});
  EXPECT_EQ(run_for(x(3)), for_each_item(std::identity{}));
}

INSTANTIATE_TEST_SUITE_P(, Units,
                         testing::Combine(testing::Values("cedar", "cypress", "cayman"),
                                          testing::Bool(),
                                          testing::Values(HostVectors::Baseline, HostVectors::Avx2,
                                                          HostVectors::Avx512)));

}  // namespace
}  // namespace r600cl::test
