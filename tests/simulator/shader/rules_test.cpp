// For each rule of strict mode, programs that break it.
#include <gmock/gmock.h>

#include "tests/simulator/shader/code.h"
#include "tests/simulator/shader/rig.h"

namespace r600cl::test {
namespace {

using namespace hw;
using enum AluOp;
using testing::HasSubstr;

struct Breach {
  Rule rule;
  const char* chip;
  void (*write)(Code& c, Rig& rig);
  const char* shown;  // part of the instruction that the refusal shows; empty if there is none
  void (*damage)(std::vector<u32>& words) = nullptr;
};

constexpr Register kTemporary = x(kFirstClauseTemporary);
constexpr u32 kLastBit = 1U << 31;

void two_moves(Code& c, Rig&) { c.move(x(2), 0).also(Mov, y(2), 0); }

void count_to(Code& c, u32 trips) {
  c.move(x(2), 0).loop().alu(AddInt, x(2), x(2), 1).break_when(PredSetEInt, x(2), trips).end_loop();
}

// Each work-item stores a dword, and leaves in R2.x the address of that of the item 64 away.
void store_for_neighbour(Code& c, Rig& rig) {
  rig.work_groups(1, 128);
  c.alu(XorInt, x(2), kLocalId, 64).alu(LshlInt, x(2), x(2), 2).store(0, 0).acknowledged();
}

void store_and_address(Code& c) { c.alu(LshlInt, x(2), kLocalId, 2).store(0, 0); }

// Stores dword 0 and reads it back. Then it reads another through the caches.
void read_back_then_read(Code& c, Rig& rig, u32 address) {
  rig.work_groups(1, 1);
  c.store(0, 0).acknowledged().wait_ack().fetch(3, kUncached, y(0));
  c.move(x(2), address).fetch(3, kCached, x(2));
}

void push(Code& c, u32 times) {
  for (u32 i = 0; i < times; ++i) c.add(Control{.op = CfOp::Push, .address = c.next_address() + 1});
}

void pop(Code& c, u8 levels) {
  c.add(Control{.op = CfOp::Pop, .address = c.next_address() + 1, .pop_count = levels});
}

void returning_add(Code& c) {
  c.return_slot(3).move(x(3), 1).rat(RatOp::AddRtn, 0, 3).acknowledged();
}

void write_scratch(Code& c, u16 element) {
  c.add(ScratchWrite{.array_base = element,
                     .access = {.acknowledge = true, .mark = true, .indexed = false}});
}

// clang-format off
const std::vector<Breach> kBreaches{
    {Rule::UnknownOpcode, "cedar", [](Code& c, Rig&) { c.add(Control{.op = CfOp{0x1F}}); }, "CF instruction 0"},
    {Rule::MissingOpcode, "cedar", [](Code& c, Rig&) { c.alu(Fma, x(2), 1, 1, 1); }, "FMA"},
    {Rule::MissingOpcode, "barts", [](Code& c, Rig&) { c.alu(MulInt24, x(2), 1, 1); }, "MUL_INT24"},
    {Rule::MissingOpcode, "cayman", [](Code& c, Rig&) { c.alu(RecipUint, x(2), 1); }, "RECIP_UINT"},
    {Rule::MissingOpcode, "cedar", [](Code& c, Rig&) { c.rat(RatOp::StoreByte, 0, 0); }, "STORE_BYTE"},
    {Rule::ReservedBits, "cedar", [](Code& c, Rig&) { c.wait_ack(); }, "WAIT_ACK", [](auto& words) { words[0] |= kLastBit; }},
    {Rule::ValidPixelMode, "cedar", [](Code& c, Rig&) { c.wait_ack().last<Control>().valid_pixel_mode = true; }, "WAIT_ACK"},
    {Rule::BarrierBit, "cedar", [](Code& c, Rig&) { c.wait_ack().last<Control>().barrier = false; }, "WAIT_ACK"},

    {Rule::OutsideProgram, "cedar", [](Code& c, Rig&) { c.add(Control{.op = CfOp::Jump, .address = 9}); }, "CF instruction 0"},
    {Rule::OutsideProgram, "cedar", two_moves, "CF instruction 0", [](auto& words) { words.resize(6); }},
    {Rule::FetchClauseShape, "cedar", [](Code& c, Rig&) { for (int i = 0; i < 17; ++i) c.fetch(2, kCached, y(0)); }, "TEX"},
    {Rule::FetchClauseShape, "cedar", [](Code& c, Rig&) { c.fetch(2, kCached, y(0)); }, "TEX",
     [](auto& words) { ++words[0]; words.insert(words.begin() + 4, 2, 0); }},
    {Rule::SplitGroup, "cedar", two_moves, "CF instruction 0", [](auto& words) { words[6] &= ~kLastBit; }},

    {Rule::SlotOrder, "cedar", two_moves, "CF instruction 0", [](auto& words) { std::swap(words[5], words[7]); }},
    {Rule::WrongSlot, "cedar", [](Code& c, Rig&) { c.move(x(2), 0).also(BcntInt, x(3), 1); }, "BCNT_INT"},
    {Rule::ConversionSlot, "cedar", [](Code& c, Rig&) { c.move(x(2), 0).also(FltToInt, x(3), 1.0F); }, "FLT_TO_INT"},
    {Rule::IncompleteForm, "cayman", [](Code& c, Rig&) { c.alu(MulLoInt, x(2), 1, 1).group().slots[3].reset(); }, "MULLO_INT"},
    {Rule::DoubleWrite, "cedar", [](Code& c, Rig&) { c.move(x(2), 0).also(NotInt, x(2), 1); }, "NOT_INT"},

    {Rule::ReadPorts, "cedar", [](Code& c, Rig&) { c.alu(AddInt, x(2), x(0), x(1)).also(SubInt, y(2), x(2), x(3)); }, "SUB_INT"},
    {Rule::BankSwizzle, "cedar", [](Code& c, Rig&) { c.alu(MulLoInt, x(2), x(0), 1).instruction().bank_swizzle = 4; }, "MULLO_INT"},
    {Rule::TransConstants, "cedar", [](Code& c, Rig&) { c.move(x(2), 0).also(CndEInt, x(3), 1, 2, 3); }, "CNDE_INT"},
    {Rule::ConstantPorts, "cedar", [](Code& c, Rig&) { c.alu(BfiInt, x(2), constant(0), constant(2), constant(4)); }, "BFI_INT"},

    {Rule::KcacheRange, "cedar", [](Code& c, Rig&) { c.alu(NotInt, x(2), constant(64)).last<AluClause>().kcache[0].lines = 1; }, "NOT_INT"},
    {Rule::KcacheRange, "cedar", [](Code& c, Rig&) { c.alu(NotInt, x(2), constant(64)); }, "NOT_INT"},

    {Rule::PreviousResult, "cedar", [](Code& c, Rig&) { c.move(x(2), 0).end_clause().alu(NotInt, x(2), Register::previous(0)); }, "NOT_INT"},
    {Rule::PreviousResult, "cayman", [](Code& c, Rig&) { c.move(x(2), 0).alu(NotInt, x(2), Register::previous(kTransSlot)); }, "NOT_INT"},

    {Rule::GprRange, "cedar", [](Code& c, Rig&) { c.alu(NotInt, x(12), 0); }, "NOT_INT"},
    {Rule::GprRange, "cedar", [](Code& c, Rig&) { c.move(x(kDiscardGpr), 0).alu(NotInt, x(2), x(kDiscardGpr)); }, "NOT_INT"},
    {Rule::GprRange, "cedar", [](Code& c, Rig&) { c.alu(MovaInt, x(0), kLocalId).alu(NotInt, relative(x(2)), 0); }, "NOT_INT"},
    {Rule::GprRange, "cedar", [](Code& c, Rig&) { c.alu(MovaInt, x(0), -1).alu(NotInt, x(2), relative(x(12))); }, "NOT_INT"},
    {Rule::ClauseTemporary, "cedar", [](Code& c, Rig&) { c.move(kTemporary, 0).end_clause().alu(NotInt, x(2), kTemporary); }, "NOT_INT"},
    {Rule::ClauseTemporary, "cedar", [](Code& c, Rig&) { c.move(kTemporary, 0).store(0, kTemporary.sel); }, "STORE_RAW"},

    {Rule::UndefinedValue, "cedar", [](Code& c, Rig&) { c.alu(AndInt, x(2), w(0), 12).fetch(3, kCached, x(2)); }, "FETCH"},
    {Rule::UndefinedValue, "cedar", [](Code& c, Rig&) { c.when(PredSetGtInt, x(5), 0).end(); }, "PRED_SETGT_INT"},
    {Rule::UndefinedValue, "cedar", [](Code& c, Rig&) { c.when(PredSetNeInt, kLocalId, 9).move(x(2), 0).end().store(2, 0); }, "STORE_RAW"},
    {Rule::UndefinedValue, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::ReadRet, 8).alu(AndInt, x(2), kPop, 1023).store(2, 0); }, "STORE_RAW"},
    {Rule::UndefinedValue, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::Write, x(5), 0); }, "WRITE"},
    {Rule::UndefinedValue, "cedar", [](Code& c, Rig&) { c.fetch(ScratchRead{.dst = {2}}).store(2, 0); }, "STORE_RAW"},
    {Rule::UndefinedValue, "cedar", [](Code& c, Rig&) { returning_add(c); c.wait_ack().move(x(2), 65532).fetch(2, kReturned, x(2)).store(2, 0); }, "STORE_RAW"},

    {Rule::AddressRegister, "cedar", [](Code& c, Rig&) { c.alu(NotInt, x(2), relative(x(2))); }, "NOT_INT"},
    {Rule::AddressRegister, "cedar", [](Code& c, Rig&) { c.alu(MovaInt, x(0), 0); }, "MOVA_INT"},
    {Rule::RelativeWriteHazard, "cedar", [](Code& c, Rig&) { c.alu(MovaInt, x(0), 0).move(relative(x(2)), 0).alu(NotInt, x(3), x(2)); }, "NOT_INT"},
    {Rule::RelativeWriteHazard, "cedar", [](Code& c, Rig&) { c.alu(MovaInt, x(0), 1).move(relative(x(2)), 0).alu(NotInt, x(4), x(3)); }, "NOT_INT"},
    {Rule::RelativeWriteHazard, "cedar", [](Code& c, Rig&) { c.alu(MovaInt, x(0), 1).move(x(3), 0).alu(NotInt, x(4), relative(x(2))); }, "NOT_INT"},

    {Rule::Predicate, "cedar", [](Code& c, Rig&) { c.alu(PredSetE, x(2), 0, 0).also(PredSetNe, y(2), 0, 0); }, "PRED_SETNE"},
    {Rule::Predicate, "cedar", [](Code& c, Rig&) { c.alu(NotInt, x(2), 0).instruction().pred_sel = PredicateSelect::WhereOne; }, "NOT_INT"},
    {Rule::MaskUpdate, "cedar", [](Code& c, Rig&) { c.alu(PredSetE, x(2), 0, 0).instruction().update_exec_mask = true; c.move(x(2), 0); }, "PRED_SETE"},
    {Rule::IntegerModifier, "cedar", [](Code& c, Rig&) { c.alu(AddInt, x(2), 1, 1).instruction().src[0].neg = true; }, "ADD_INT"},

    {Rule::ConversionFraction, "cedar", [](Code& c, Rig&) { c.alu(FltToInt, x(2), 2.5F).store(0, 2); }, "FLT_TO_INT"},
    {Rule::TrigRange, "cayman", [](Code& c, Rig&) { c.alu(Cos, x(2), -0.51F).store(0, 2); }, "COS"},

    {Rule::StackSize, "cedar", [](Code& c, Rig& rig) { count_to(c, 1); rig.dispatch.stack_entries = 2; }, "ALU_PUSH_BEFORE"},
    {Rule::StackReserve, "cypress", [](Code& c, Rig& rig) { push(c, 3); pop(c, 1); pop(c, 1); pop(c, 1); rig.dispatch.stack_entries = 1; }, "PUSH"},
    {Rule::MergedPops, "cayman", [](Code& c, Rig&) { push(c, 2); pop(c, 2); }, "POP"},
    {Rule::MergedPops, "cypress", [](Code& c, Rig&) { push(c, 2); c.move(x(2), 0).last<AluClause>().op = CfAluOp::Pop2After; }, "ALU_POP2_AFTER"},
    {Rule::MergedPops, "cypress", [](Code& c, Rig&) { push(c, 2); c.add(Control{.op = CfOp::Jump, .address = 5, .pop_count = 2}); pop(c, 1); pop(c, 1); }, "JUMP"},
    {Rule::StackBalance, "cedar", [](Code& c, Rig&) { c.add(Control{.op = CfOp::Pop, .address = 1, .pop_count = 1}); }, "POP"},
    {Rule::StackBalance, "cedar", [](Code& c, Rig&) { c.add(Control{.op = CfOp::Push, .address = 1}); }, "NOP"},
    {Rule::LoopAddresses, "cedar", [](Code& c, Rig&) { count_to(c, 1); c.last<Control>().address = 1; }, "LOOP_END"},
    {Rule::NoEnd, "cayman", [](Code& c, Rig&) { c.wait_ack(); }, "", [](auto& words) { words.resize(2); }},

    {Rule::PushErratum, "redwood", [](Code& c, Rig&) { c.when(PredSetE, 0, 0).when(PredSetE, 0, 0).move(x(2), 0).last<AluClause>().op = CfAluOp::PushBefore; }, "ALU_PUSH_BEFORE"},
    {Rule::PushErratum, "cayman", [](Code& c, Rig&) { c.loop().loop().move(x(2), 0).last<AluClause>().op = CfAluOp::PushBefore; }, "ALU_PUSH_BEFORE"},
    {Rule::PushErratum, "redwood", [](Code& c, Rig&) { c.loop().break_unless(PredSetEInt, 0, 1).end_loop(); }, "ALU_BREAK"},
    {Rule::MissingOpcode, "cayman", [](Code& c, Rig&) { c.loop().break_unless(PredSetEInt, 0, 1).end_loop(); }, "ALU_BREAK"},
    {Rule::LoopAddresses, "cypress", [](Code& c, Rig&) { c.break_unless(PredSetEInt, 0, 1); }, "ALU_BREAK"},
    {Rule::UnsafeClauseKind, "cypress", [](Code& c, Rig&) { c.move(x(2), 0).last<AluClause>().op = CfAluOp::ElseAfter; }, "ALU_ELSE_AFTER"},
    {Rule::LoopConstant, "cedar", [](Code& c, Rig& rig) { count_to(c, 1); rig.loop_count.reset(); }, "LOOP_START"},
    {Rule::LoopTrips, "cedar", [](Code& c, Rig& rig) { count_to(c, 8); rig.loop_count = 7; }, "LOOP_END"},

    {Rule::WrongSlot, "cedar", [](Code& c, Rig&) { c.alu(LdsIdxOp, y(0), 0, 0); }, "LDS"},
    {Rule::LdsAccesses, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::ReadRet, 0).lds(LdsOp::Write, 0, 0).also(NotInt, y(2), kPop); }, "NOT_INT"},
    {Rule::LdsPop, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::ReadRet, 0).move(x(2), kPop).also(NotInt, y(2), Register{sel::kLdsQueueA}); }, "NOT_INT"},
    {Rule::LdsQueue, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::ReadRet, 0).alu(NotInt, x(2), kPopB); }, "NOT_INT"},
    {Rule::LdsPop, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::ReadRet, 0).alu(IntToFlt, x(2), kPop); }, "INT_TO_FLT"},
    {Rule::LdsQueue, "cedar", [](Code& c, Rig&) { c.alu(NotInt, x(2), kPop); }, "NOT_INT"},
    {Rule::LdsQueue, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::ReadRet, 0); }, "READ_RET"},
    {Rule::LdsQueue, "cedar", [](Code& c, Rig&) { for (int i = 0; i < 5; ++i) c.lds(LdsOp::ReadRet, 0); for (int i = 0; i < 5; ++i) c.move(x(2), kPop); }, "READ_RET"},
    {Rule::LdsAddress, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::Write, 2, 0); }, "WRITE"},
    {Rule::LdsAddress, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::Write, 4096, 0); }, "WRITE"},

    {Rule::BarrierAlone, "cedar", [](Code& c, Rig&) { c.barrier().also(Mov, y(2), 0); }, "GROUP_BARRIER"},
    {Rule::BarrierEndsClause, "cedar", [](Code& c, Rig&) { c.alu(GroupBarrier, x(2)).move(x(2), 0); }, "GROUP_BARRIER"},
    {Rule::DivergentBarrier, "cedar", [](Code& c, Rig&) { c.when(PredSetGeInt, kLocalId, 32).barrier().end(); }, "ALU"},
    {Rule::DivergentBarrier, "cedar", [](Code& c, Rig&) { c.when(PredSetGeInt, kLocalId, 32).barrier().otherwise().barrier().end(); }, "ALU"},
    {Rule::Race, "cedar", [](Code& c, Rig&) { c.lds(LdsOp::Write, 0, 1).lds(LdsOp::ReadRet, 0).move(x(2), kPop); }, "LDS"},
    {Rule::Race, "cypress", [](Code& c, Rig& rig) { rig.work_groups(1, 128); c.move(x(2), 0).store(2, 0).acknowledged().wait_ack().fetch(3, kUncached, x(2)); }, "STORE_RAW"},

    {Rule::FetchDependency, "cedar", [](Code& c, Rig&) { c.fetch(2, kCached, y(0)).fetch(3, kCached, x(2)); }, "FETCH"},
    {Rule::Unaligned, "cedar", [](Code& c, Rig&) { c.fetch(2, kCached, kLocalId); }, "FETCH"},
    {Rule::Unaligned, "cedar", [](Code& c, Rig&) { c.alu(LshlInt, x(2), kLocalId, 1).store(2, 0, 0xF); }, "STORE_RAW"},
    {Rule::OutOfRange, "cedar", [](Code& c, Rig&) { c.move(x(2), 16380).fetch(2, kCached, x(2), {DataFormat::X32Y32}); }, "FETCH"},
    {Rule::OutOfRange, "cayman", [](Code& c, Rig&) { c.alu(AddInt, x(2), kLocalId, 4033).store(2, 0); }, "STORE_DWORD"},
    {Rule::OutOfRange, "cedar", [](Code& c, Rig&) { write_scratch(c, 4); }, "MEM_SCRATCH"},
    {Rule::FetchFormat, "cedar", [](Code& c, Rig&) { c.fetch(2, kCached, y(0), {DataFormat::X8Y8Z8}); }, "8_8_8"},
    {Rule::Unbound, "cedar", [](Code& c, Rig&) { c.fetch(2, 9, y(0)); }, "FETCH"},
    {Rule::Unbound, "cedar", [](Code& c, Rig&) { c.fetch(TextureFetch{.op = TexOp::SampleLz, .resource = kTexture, .sampler = 1}); }, "SAMPLE_LZ"},
    {Rule::Unbound, "cedar", [](Code& c, Rig&) { c.store(0, 0).last<RatWrite>().rat = 5; }, "STORE_RAW"},

    {Rule::StaleRead, "cedar", [](Code& c, Rig&) { store_and_address(c); c.wait_ack().fetch(3, kUncached, x(2)); }, "FETCH"},
    {Rule::StaleRead, "cedar", [](Code& c, Rig&) { store_and_address(c); c.acknowledged().fetch(3, kUncached, x(2)); }, "FETCH"},
    {Rule::StaleRead, "cedar", [](Code& c, Rig&) { store_and_address(c); c.acknowledged().wait_ack().fetch(3, kCached, x(2)); }, "FETCH"},
    {Rule::StaleRead, "cypress", [](Code& c, Rig& rig) { store_for_neighbour(c, rig); c.barrier().fetch(3, kUncached, x(2)); }, "FETCH"},
    {Rule::StaleRead, "cedar", [](Code& c, Rig&) { c.store(0, 0).acknowledged().wait_ack().fetch(TextureFetch{.resource = kTexture}); }, "LD"},
    {Rule::StaleRead, "cypress", [](Code& c, Rig& rig) { rig.constants_lie_in_memory = true; c.store(0, 0).acknowledged().wait_ack().alu(NotInt, x(2), constant(1)).store(0, 2); }, "NOT_INT"},

    {Rule::MixedReads, "cedar", [](Code& c, Rig&) { c.alu(LshlInt, x(2), kLocalId, 2).fetch(3, kCached, x(2)).store(0, 3).acknowledged().wait_ack().fetch(3, kUncached, x(2)); }, "FETCH"},
    {Rule::MixedReads, "cedar", [](Code& c, Rig& rig) { read_back_then_read(c, rig, 60); }, "FETCH"},

    {Rule::MixedRatPaths, "cypress", [](Code& c, Rig& rig) { rig.work_groups(1, 1); c.store(0, 0).move(x(2), 1).rat(RatOp::Add, 2, 0); }, "ADD"},
    {Rule::RatPath, "cedar", [](Code& c, Rig&) { c.rat(RatOp::Mskor, 0, 0).last<RatWrite>().path = CfOp::MemRatCacheless; }, "MSKOR"},
    {Rule::RatPath, "cedar", [](Code& c, Rig&) { c.rat(RatOp::StoreRaw, 0, 0); }, "STORE_RAW"},
    {Rule::Linear2dRat, "cypress", [](Code& c, Rig&) { c.rat(RatOp::StoreTyped, 0, 0).last<RatWrite>().rat = kImageRat; }, "STORE_TYPED"},

    {Rule::ReturnSlot, "cedar", [](Code& c, Rig&) { returning_add(c); c.fetch(2, kReturned, z(3)); }, "FETCH"},
    {Rule::ReturnSlot, "cedar", [](Code& c, Rig&) { c.rat(RatOp::AddRtn, 0, 0); }, "ADD_RTN"},
    {Rule::ReturnSlot, "cedar", [](Code& c, Rig& rig) { returning_add(c); rig.returned.clear(); }, "ADD_RTN"},
    {Rule::StaleRead, "cedar", [](Code& c, Rig&) { write_scratch(c, 1); c.fetch(ScratchRead{.array_base = 1}); }, "MEM_RD"},

    {Rule::LaunchResources, "cedar", [](Code&, Rig& rig) { rig.work_groups(1, 256).dispatch.gprs = 31; }, ""},
    {Rule::LaunchResources, "cayman", [](Code&, Rig& rig) { rig.dispatch.lds_dwords = 8193; }, ""},
    {Rule::LaunchResources, "cedar", [](Code&, Rig& rig) { rig.work_groups(1, 256).dispatch.stack_entries = 33; }, ""},
    {Rule::WavefrontCount, "cedar", [](Code&, Rig& rig) { rig.declared_wavefronts = 1; }, ""},
};
// clang-format on

sim::Outcome run(const Breach& breach, bool strict, const RuleSet& allowed = {}) {
  Rig rig(breach.chip, strict);
  rig.options.allowed = allowed;
  Code code(rig.chip);
  breach.write(code, rig);
  std::vector<u32> words = code.words();
  if (breach.damage != nullptr) breach.damage(words);
  return rig.run(words);
}

TEST(Rules, ARefusalNamesTheRuleAndShowsTheInstruction) {
  for (const Breach& breach : kBreaches) {
    const sim::Outcome outcome = run(breach, true);
    SCOPED_TRACE(fmt::format("breach {}", &breach - kBreaches.data()));
    EXPECT_THAT(describe(outcome), HasSubstr(fmt::format("rule '{}'", info(breach.rule).name)));
    if (outcome.violation) EXPECT_THAT(outcome.violation->where, HasSubstr(breach.shown));
  }
}

TEST(Rules, EachThatConcernsShadersHasABreach) {
  for (u8 rule = 0; rule < static_cast<u8>(Rule::UnsetState); ++rule) {
    EXPECT_NE(std::ranges::find(kBreaches, Rule{rule}, &Breach::rule), kBreaches.end())
        << kRules[rule].name;
  }
}

TEST(Rules, EachThatNeedsARunCanBeSwitchedOff) {
  for (const Breach& breach : kBreaches) {
    if (breach.rule < Rule::UndefinedValue || breach.rule == Rule::LaunchResources) continue;
    EXPECT_THAT(describe(run(breach, true, {breach.rule})),
                Not(HasSubstr(std::string(info(breach.rule).name) + "'")));
  }
}

TEST(Rules, BoundsAreCheckedOutsideStrictModeToo) {
  for (const Breach& breach : kBreaches) {
    if (breach.rule != Rule::OutOfRange && breach.rule != Rule::Unbound) continue;
    EXPECT_EQ(run(breach, false).violation.value().rule, breach.rule);
  }
  const Breach beyond_lds{Rule::LdsAddress, "cedar",
                          [](Code& c, Rig&) { c.lds(LdsOp::Write, 4096, 0); }, ""};
  EXPECT_EQ(run(beyond_lds, false).violation.value().rule, Rule::LdsAddress);
}

TEST(Rules, AllowWhatLiesJustWithinThem) {
  // clang-format off
  const std::vector<void (*)(Code&, Rig&)> writers{
      [](Code& c, Rig& rig) { count_to(c, 7); rig.loop_count = 7; },
      [](Code& c, Rig& rig) { count_to(c, 4096); rig.loop_count = 0x01000FFF; },
      [](Code& c, Rig&) { c.alu(Cos, x(2), -0.5F).alu(FltToInt, y(2), -3.0F).alu(LshlInt, x(3), kLocalId, 1).store(3, 2, 3); },
      [](Code& c, Rig&) { c.alu(AndInt, x(2), x(5), 0xFF00).alu(AndInt, x(2), x(2), 0xFF).store(2, 2); },
      [](Code& c, Rig&) { c.alu(CndEInt, x(2), y(0), kLocalId, x(5)).store(2, 5); },
      [](Code& c, Rig&) { c.when(PredSetNeInt, kLocalId, 9).move(x(2), 0).otherwise().move(x(2), 0).end().fetch(2, kCached, x(2)); },
      [](Code& c, Rig&) { store_and_address(c); c.acknowledged().wait_ack().fetch(3, kUncached, x(2)); },
      [](Code& c, Rig& rig) { store_for_neighbour(c, rig); c.wait_ack().barrier().fetch(3, kUncached, x(2)); },
      [](Code& c, Rig& rig) { rig.work_groups(1, 1); c.store(0, 0).move(x(2), 64).rat(RatOp::Add, 2, 0); },
      [](Code& c, Rig&) { c.lds(LdsOp::Write, 4092, 1); },
      [](Code& c, Rig&) { c.alu(MovaInt, x(0), 2).move(relative(x(2)), 0).alu(NotInt, x(5), x(3)); },
      [](Code& c, Rig&) { c.alu(MovaInt, x(0), 2).move(relative(x(2)), 0).alu(NotInt, x(5), relative(x(2))); },
      [](Code& c, Rig& rig) { read_back_then_read(c, rig, 64); },
      [](Code& c, Rig&) { c.store(0, 0).fetch(TextureFetch{.op = TexOp::GetTextureResinfo, .resource = kTexture, .src_select = {Select::Zero, Select::Zero, Select::Zero, Select::Zero}, .dst = {2}}); },
      [](Code& c, Rig&) { c.alu(FltToUint, x(2), 0.25F).store(0, 2); },
      [](Code&, Rig& rig) { rig.work_groups(1, 256).dispatch.gprs = 30; },
  };
  // clang-format on
  for (const auto& write : writers) {
    EXPECT_EQ(describe(run({{}, "cedar", write, ""}, true)), "finished") << &write - writers.data();
  }
}

TEST(Rules, ARaceIsFoundWhicheverWavefrontRunsFirst) {
  for (u32 seed = 1; seed <= 16; ++seed) {
    Rig rig("cedar");
    rig.options.seed = seed;
    Code code(rig.chip);
    const bool in_lds = seed % 2 == 0;
    code.when(PredSetEInt, kLocalId, 0);
    in_lds ? code.lds(LdsOp::Write, 0, 1) : code.store(0, 0).acknowledged().wait_ack();
    code.otherwise().when(PredSetEInt, kLocalId, 40);
    in_lds ? code.lds(LdsOp::ReadRet, 0).move(x(2), kPop) : code.fetch(2, kUncached, y(0));
    EXPECT_THAT(describe(rig.run(code.end().end().words())), HasSubstr("rule 'race'")) << seed;
  }
}

// The reader's bytes are 32 to 47, and it has read others before and since.
TEST(Rules, AStoreRacesWithExactlyTheBytesThatWereRead) {
  for (u32 seed = 1; seed <= 4; ++seed) {
    for (u32 dword = 7; dword <= 12; ++dword) {
      Rig rig("cedar");
      rig.options.seed = seed;
      Code code(rig.chip);
      code.when(PredSetEInt, kLocalId, 0).move(x(2), dword).store(2, 0).acknowledged().wait_ack();
      code.otherwise().when(PredSetEInt, kLocalId, 40);
      code.move(x(2), 400).also(Mov, y(2), 32).move(z(2), 4).fetch(3, kUncached, x(2));
      code.fetch(3, kUncached, y(2), {DataFormat::X32Y32Z32W32}).fetch(3, kUncached, z(2));
      EXPECT_THAT(describe(rig.run(code.end().end().words())),
                  HasSubstr(dword >= 8 && dword < 12 ? "rule 'race'" : "finished"))
          << "seed " << seed << ", dword " << dword;
    }
  }
}

TEST(Rules, AStoreMakesATextureStaleOnlyIfItLiesWithin) {
  const auto after_store_to = [](u32 dword) {
    Rig rig("cedar");
    Code code(rig.chip);
    code.move(x(2), dword).store(2, 0).acknowledged().wait_ack();
    code.fetch(TextureFetch{.resource = kTexture,
                            .src_select = {Select::X, Select::Y, Select::Z, Select::Zero}});
    return describe(rig.work_groups(1, 1).run(code.words()));
  };
  EXPECT_THAT(after_store_to(255), HasSubstr("rule 'stale-read'"));
  EXPECT_EQ(after_store_to(256), "finished");
}

TEST(Rules, CaymanNeedsAnotherOrderForTheLargestTexels) {
  const auto fetch = [](const char* chip, bool non_display_order) {
    Rig rig(chip);
    rig.texture.format = DataFormat::X32Y32Z32W32;
    rig.texture.non_display_order = non_display_order;
    const TextureFetch load{.resource = kTexture,
                            .src_select = {Select::X, Select::Y, Select::Z, Select::Zero}};
    return describe(rig.run(Code(rig.chip).fetch(load).words()));
  };
  EXPECT_THAT(fetch("cayman", false), HasSubstr("rule 'texel-order'"));
  EXPECT_EQ(fetch("cayman", true), "finished");
  EXPECT_EQ(fetch("cypress", false), "finished");
}

TEST(Rules, CaicosTakesEitherWavefrontCount) {
  for (const u32 count : {1, 2, 3}) {
    Rig rig("caicos");
    rig.declared_wavefronts = count;
    EXPECT_EQ(rig.run(Code(rig.chip).words()).violation.has_value(), count == 3);
  }
}

}  // namespace
}  // namespace r600cl::test
