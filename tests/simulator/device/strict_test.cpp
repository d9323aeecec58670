// Each fault of a command stream that strict mode refuses, and that Linux's checker lets through.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hardware/pm4/parser.h"
#include "tests/simulator/device/stream.h"

namespace r600cl::test {
namespace {

using namespace hw::pm4;
using hw::Rule;
using testing::AllOf;
using testing::HasSubstr;
using Recipe = std::function<void(Stream&)>;

// The stream breaks this rule, and no other.
void expect_broken(Rule rule, const std::string& detail, const Recipe& recipe,
                   std::string_view chip = "cedar") {
  SCOPED_TRACE(detail);
  const auto report_with = [&](const sim::Options& options) {
    Rig rig(chip, options);
    Stream stream(rig);
    recipe(stream);
    return stream.run();
  };
  EXPECT_THAT(report_with(strict()),
              AllOf(HasSubstr(std::string(info(rule).name)), HasSubstr(detail)));
  EXPECT_EQ(report_with(strict({rule})), "");
}

Recipe with(const Register& reg, std::optional<u32> value, bool compute = true) {
  return [=](Stream& stream) {
    stream.bent[{reg.address, compute}] = value;
    stream.launch().finish();
  };
}

TEST(ScratchRing, GivesALaneWhatTheFieldOfItsItemSizeSays) {
  const auto report_with = [](u32 item_size, u32 ring_bytes = 1 << 20) {
    Rig rig("cedar", strict());
    Stream stream(rig, Stream::Shader::Scratch);
    const winsys::BufferObject ring = rig.gtt(ring_bytes);
    stream.set_up().set(kSqLstmpRingBase, 0).relocate(ring, true);
    stream.set(kSqLstmpRingSize, ring_bytes / kBlockBytes).set(kSqLstmpRingItemsize, item_size);
    return stream.invalidate().bind().dispatch().finish().run();
  };
  EXPECT_EQ(report_with(8), "");
  EXPECT_THAT(report_with(4), HasSubstr("a lane has 1"));
  EXPECT_THAT(report_with(0x8004), HasSubstr("a lane has 1"));
  EXPECT_THAT(report_with(8, winsys::kPageBytes), HasSubstr("every resident lane"));
}

TEST(UnsetState, OfEachRegisterOfARightStream) {
  for (const char* chip : {"cedar", "cayman"}) {
    Rig rig(chip, strict());
    Stream stream(rig);
    const std::vector<u32> whole = stream.launch().finish().words;
    ASSERT_EQ(stream.run(), "");
    PacketReader reader(whole);
    while (const auto packet = reader.next()) {
      const RegisterSpace* space = space_of(packet->opcode);
      if (space == nullptr || packet->opcode == Opcode::SetLoopConst) continue;
      const u32 address = first_register(*packet, *space);
      stream.bent = {{{address, packet->compute || !space->has_compute_copy}, std::nullopt}};
      EXPECT_THAT(stream.launch().finish().run(),
                  testing::ContainsRegex(
                      "unset-state|unbound|constant-buffer-pair|rasteriser-state|cacheless-sync"))
          << chip << ' ' << register_name(address);
      EXPECT_FALSE(stream.completed());
    }
  }
}

TEST(UnsetState, NamesTheRegisterAndShowsThePacket) {
  expect_broken(Rule::UnsetState, "SPI_CONFIG_CNTL_1 has not been set\n",
                with(kSpiConfigCntl1, std::nullopt));
  expect_broken(Rule::UnsetState, "DISPATCH_DIRECT [compute] 1 x 1 x 1 groups",
                with(kSpiConfigCntl1, std::nullopt));
}

TEST(UnsetState, OfTheComputeCopy) {
  expect_broken(Rule::UnsetState, "VGT_GS_MODE has not been set with the compute bit",
                with(kVgtGsMode, std::nullopt));
}

TEST(UnsetState, WithoutContextControl) {
  expect_broken(Rule::UnsetState, "CONTEXT_CONTROL", [](Stream& stream) {
    stream.launch().finish();
    std::fill_n(stream.words.begin(), 3, kFiller);
  });
}

TEST(FreedState, OfEachRegisterThatIsNotSentAgain) {
  const auto without = [](const Register& reg) {
    return [=](Stream& stream) {
      stream.launch().wait().flush().bent[{reg.address}] = std::nullopt;
      stream.set_context().bind().dispatch().finish();
    };
  };
  for (const Register& reg : {kVgtGsMode, kSpiLdsMgmt, kSqPgmResourcesLs, kCbColorDim[0],
                              kResource[1], kCbTargetMask, kSxSurfaceSync, kDbRenderControl}) {
    expect_broken(Rule::FreedState, register_name(reg.address), without(reg), "cayman");
  }
  expect_broken(Rule::FreedState, "VGT_GS_MODE", [](Stream& s) {
    s.set_up().emit(ClearState{}).invalidate().bind().dispatch().finish();
  });
}

TEST(ClearState, FollowsCaymansLastSurfaceSync) {
  expect_broken(
      Rule::ClearState, "ends without", [](Stream& s) { s.launch().wait().flush().complete(); },
      "cayman");
  expect_broken(
      Rule::ClearState, "ends without",
      [](Stream& s) { s.launch().wait().clear_state().flush().complete(); }, "aruba");
}

// The second of two dispatches leaves the register as the first had it.
Recipe with_old(const Register& reg) {
  return [=](Stream& stream) {
    stream.launch().wait().flush().bent[{reg.address}] = std::nullopt;
    stream.bind().dispatch().finish();
  };
}

TEST(ConstantBufferPair, NeitherIsWrittenAlone) {
  expect_broken(Rule::ConstantBufferPair, "only its address", with_old(kAluConstBufferSizeLs[0]));
  expect_broken(Rule::ConstantBufferPair, "only its size", with_old(kAluConstCacheLs[0]));
}

TEST(GroupSize, IsPartOfEachDispatch) {
  for (const Register& reg : {kVgtNumIndices, kVgtComputeThreadGroupSize}) {
    expect_broken(Rule::GroupSize, register_name(reg.address), with_old(reg));
  }
}

TEST(RasteriserState, AsAmdsGuideSetsIt) {
  expect_broken(Rule::RasteriserState, "DB_RENDER_CONTROL", with(kDbRenderControl, 0));
  expect_broken(Rule::RasteriserState, "PA_SU_SC_MODE_CNTL", with(kPaSuScModeCntl, 4));
  expect_broken(Rule::RasteriserState, "PA_SU_POINT_SIZE", with(kPaSuPointSize, 8));
}

TEST(CachelessSync, NeedsItsSurfacesAndTheDepthCache) {
  for (const bool compute : {false, true}) {
    expect_broken(Rule::CachelessSync, "SX_SURFACE_SYNC", with(kSxSurfaceSync, 0xF, compute));
  }
  expect_broken(Rule::CachelessSync, "DB_ACTION", [](Stream& s) {
    const u32 actions = SurfaceSync::full(false).actions & ~cp_coher_cntl::kDepthCache.mask();
    s.launch().wait().event(Event::CacheFlushAndInvalidate).emit(SurfaceSync{actions});
  });
}

TEST(BetweenSubmissions, RegistersAreLost) {
  Rig rig("cedar", strict());
  Stream stream(rig);
  EXPECT_EQ(stream.launch().finish().run(), "");
  stream.emit(ContextControl{}).invalidate().bind().dispatch().finish();
  EXPECT_THAT(stream.run(), HasSubstr("SQ_CONFIG has not been set"));
}

TEST(BetweenSubmissions, RegistersHoldNoiseAndObjectsMove) {
  Rig rig("cedar", strict({Rule::UnsetState}));
  Stream stream(rig);
  EXPECT_EQ(stream.launch().finish().run(), "");
  with(kSqPgmStartLs, std::nullopt)(stream);
  EXPECT_THAT(stream.run(), HasSubstr("none of the submission's buffer objects"));

  // A refusal shows the packet with the address that Linux filled in.
  const auto refusal = [&] { return stream.copy(stream.data, stream.data, {.bytes = 8}).run(); };
  EXPECT_NE(refusal(), refusal());
}

TEST(BadState, OfARegister) {
  const std::vector<std::pair<Register, u32>> wrong = {
      {kSqConfig, 0xE4F00003},
      {kSqGprResourceMgmt1, 0},
      {kSqDynGprCntlPsFlushReq, 0},
      {kVgtPrimitiveType, 4},
      {kVgtGsMode, 0x4000},
      {kVgtShaderStagesEn, 1},
      {kSpiComputeInputCntl, 3},
      {kVgtNumIndices, 32},
      {kVgtComputeThreadGroupSize, 128},
      {kVgtComputeStart[1], 1},
      {kSqLdsResourceMgmt, 63 << 16},
      {kSqThreadResourceMgmt2, 1 << 8},
      {kSqThreadResourceMgmt2, 200 << 8},
      {kSqStackResourceMgmt3, 5 << 16},
      {kSqStackResourceMgmt3, 512 << 16},
      {kSqDynGprResourceLimit1, 0},
  };
  for (const auto& [reg, value] : wrong) {
    expect_broken(Rule::BadState, register_name(reg.address), with(reg, value));
  }
  for (const RegisterArray& run : kQuietGraphics) {
    expect_broken(Rule::BadState, register_name(run.first), with(run[0], 1, false));
  }
  expect_broken(Rule::BadState, "SPI_LDS_MGMT", with(kSpiLdsMgmt, 1 << 8), "cayman");
}

TEST(BadState, OfAPacket) {
  expect_broken(Rule::BadState, "overlap", [](Stream& stream) {
    stream.copy(stream.data, stream.data, {.destination = 4, .bytes = 8, .sync = true});
  });
  expect_broken(Rule::BadState, "empty",
                [](Stream& stream) { stream.copy(stream.data, stream.code, {.sync = true}); });
  expect_broken(Rule::BadState, "wrong index", [](Stream& stream) {
    stream.emit(Opcode::EventWrite, std::array{event::kType(Event::CsPartialFlush)});
  });
  expect_broken(Rule::BadState, "shadowed",
                [](Stream& stream) { stream.emit(Opcode::ContextControl, std::array{1U, 1U}); });
  expect_broken(Rule::BadState, "one shader engine",
                [](Stream& stream) { stream.set_up().set(kGrbmGfxIndex, 1 << 30); });
}

TEST(LaunchResources, OfTooManyGroups) {
  Rig rig("cedar", strict());
  Stream stream(rig);
  stream.set_up().invalidate().bind().emit(DispatchDirect{{1, 65536, 1}}).finish();
  EXPECT_THAT(stream.run(), AllOf(HasSubstr("launch-resources"), HasSubstr("65536")));
}

TEST(BadState, OfAWriteToAnObjectListedForReading) {
  expect_broken(Rule::BadState, "write domain",
                [](Stream& stream) { stream.emit(MemWrite{}).relocate(stream.data, false); });
  expect_broken(Rule::BadState, "RAT 0",
                [](Stream& stream) { stream.launch().finish().table[0].write_domain = 0; });
}

TEST(ResourceSize, BeyondTheObject) {
  expect_broken(Rule::ResourceSize, "CB_COLOR0_DIM covers 4100 bytes", with(kCbColorDim[0], 1024));
  expect_broken(Rule::ResourceSize, "ALU_CONST_BUFFER_SIZE_LS_0",
                with(kAluConstBufferSizeLs[0], 17));
  expect_broken(Rule::ResourceSize, "CS_RESOURCE_1 covers 4097 bytes", [](Stream& stream) {
    stream.resource_bytes = 4097;
    stream.launch().finish();
  });
}

TEST(MissingFlush, BetweenDispatches) {
  const auto between = [](const Recipe& steps) {
    return [=](Stream& stream) {
      steps(stream.launch());
      stream.set_context().bind().dispatch().finish();
    };
  };
  expect_broken(Rule::MissingFlush, "no wait", between([](Stream& s) { s.flush(); }));
  expect_broken(Rule::MissingFlush, "no CACHE_FLUSH_AND_INV",
                between([](Stream& s) { s.wait().emit(SurfaceSync::full(false)); }));
  expect_broken(Rule::MissingFlush, "no SURFACE_SYNC",
                between([](Stream& s) { s.flush().wait().invalidate(); }));
  expect_broken(Rule::MissingFlush, "DEALLOC_STATE", between([](Stream& s) {
                  s.event(Event::CsPartialFlush).emit(PfpSyncMe{}).flush();
                }),
                "cayman");
  expect_broken(Rule::MissingFlush, "before the wait",
                between([](Stream& s) { s.emit(DeallocState{}).wait().flush(); }), "cayman");
}

TEST(MissingFlush, WaitUntilServesOnEvergreenAlone) {
  for (const char* chip : {"cedar", "cayman"}) {
    Rig rig(chip, strict());
    Stream stream(rig);
    stream.launch().set(kWaitUntil, wait_until::k3dIdle(true)).flush().complete().run();
    EXPECT_EQ(stream.completed(), !rig.chip().is_cayman());
  }
}

TEST(MissingFlush, AroundCopies) {
  expect_broken(Rule::MissingFlush, "the copy uses memory that an earlier dispatch wrote",
                [](Stream& s) {
                  s.launch().wait().copy(s.data, s.fence, {.bytes = 4, .sync = true}).finish();
                });
  expect_broken(Rule::MissingFlush, "in use by a dispatch", [](Stream& s) {
    s.launch().copy(s.fence, s.constants, {.bytes = 4, .sync = true}).finish();
  });
  expect_broken(Rule::MissingFlush, "without CP_SYNC", [](Stream& s) {
    s.set_up().copy(s.fence, s.data, {.bytes = 4}).invalidate().bind().dispatch().finish();
  });
  expect_broken(Rule::MissingFlush, "may still be reading", [](Stream& s) {
    s.set_up().copy(s.data, s.fence, {.bytes = 4}).invalidate().bind().dispatch().finish();
  });
  expect_broken(Rule::MissingFlush, "without CP_SYNC", [](Stream& s) {
    s.copy(s.data, s.code, {.bytes = 8}).copy(s.code, s.fence, {.bytes = 4, .sync = true});
  });
}

TEST(MissingFlush, BeforeAConfigRegisterChanges) {
  expect_broken(Rule::MissingFlush, "SQ_CONFIG changes while a dispatch",
                [](Stream& s) { s.launch().set(kSqConfig, 2).finish(); });
  expect_broken(Rule::MissingFlush, "another program's drawing",
                [](Stream& s) { s.emit(ContextControl{}).set(kSqConfig, 2); });
}

TEST(MissingFlush, BeforeTheCompletionWordOrTheEnd) {
  expect_broken(Rule::MissingFlush, "before a CP_DMA",
                [](Stream& s) { s.copy(s.data, s.code, {.bytes = 4}).complete(); });
  expect_broken(Rule::MissingFlush, "before what a dispatch stored", [](Stream& s) {
    s.launch().emit(EventWriteEop{Event::BottomOfPipeTimestamp}).relocate(s.fence, true).finish();
  });
  expect_broken(Rule::MissingFlush, "ends without a wait", [](Stream& s) { s.launch(); });
  expect_broken(Rule::MissingFlush, "ends without a flush", [](Stream& s) { s.launch().wait(); });
  expect_broken(Rule::MissingFlush, "ends without CP_SYNC",
                [](Stream& s) { s.copy(s.data, s.code, {.bytes = 4}); });
}

TEST(PrefetcherAhead, OfADispatchOrACopyOnCayman) {
  const auto unsynced = [](Stream& s) -> Stream& {
    return s.launch().event(Event::CsPartialFlush).emit(DeallocState{});
  };
  expect_broken(
      Rule::PrefetcherAhead, "SURFACE_SYNC", [&](Stream& s) { unsynced(s).flush().clear_state(); },
      "cayman");
  expect_broken(
      Rule::PrefetcherAhead, "SURFACE_SYNC",
      [](Stream& s) { s.copy(s.data, s.constants, {.bytes = 4, .sync = true}).invalidate(); },
      "cayman");

  Rig rig("cayman", strict());
  Stream stream(rig);
  unsynced(stream).event(Event::CacheFlushAndInvalidate);
  stream.emit(SurfaceSync{SurfaceSync::full(false).actions | cp_coher_cntl::kEngineMe(true)});
  EXPECT_EQ(stream.clear_state().run(), "");
}

TEST(MissingInvalidate, AtTheStartOrAfterAWrite) {
  expect_broken(Rule::MissingInvalidate, "shader cache since the submission began",
                [](Stream& s) { s.set_up().bind().dispatch().finish(); });
  expect_broken(Rule::MissingInvalidate, "a constant buffer", [](Stream& s) {
    s.set_up().invalidate().copy(s.data, s.constants, {.bytes = 4, .sync = true});
    s.bind().dispatch().finish();
  });
  expect_broken(Rule::MissingInvalidate, "texture cache since it was written", [](Stream& s) {
    const u32 actions = SurfaceSync::full(false).actions & ~cp_coher_cntl::kTextureCache.mask();
    s.launch().wait().event(Event::CacheFlushAndInvalidate).emit(SurfaceSync{actions});
    s.bind().dispatch().finish();
  });
}

}  // namespace
}  // namespace r600cl::test
