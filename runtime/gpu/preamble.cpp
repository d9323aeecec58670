#include "runtime/gpu/preamble.h"

namespace r600cl::runtime {
namespace {

using namespace pm4;

constexpr u32 kClauseTemporaries = 4;
constexpr u32 kEvergreenWavefronts = 128;
constexpr u32 kGprsOfAnyStage = 240;  // dynamic allocation needs a limit below the whole file

// The largest count however the constant is read: sources disagree on its fields.
constexpr u32 kUnboundedLoop = ~u32{0};

void share_out_evergreen(CommandStream& stream, const hw::Chip& chip) {
  using namespace sq_config;
  stream.set(kSqConfig,
             {kVertexCacheEnable(chip.has_vertex_cache) | kExportSrcC(true) | kLsPriority(3) |
                  kHsPriority(3) | kVsPriority(1) | kGsPriority(2) | kEsPriority(3),
              sq_gpr_resource_mgmt_1::kClauseTemporaries(kClauseTemporaries), 0, 0});
  stream.set(kSqThreadResourceMgmt1,
             {0, sq_thread_resource_mgmt_2::kLsWavefronts(kEvergreenWavefronts), 0, 0,
              sq_stack_resource_mgmt_3::kLsEntries(chip.stack_entries)});
  stream.set(kSqLdsResourceMgmt, {sq_lds_resource_mgmt::kLsDwords(chip.local_bytes() / 4)});

  using namespace sq_dyn_gpr_resource_limit_1;
  constexpr u32 kUnits = kGprsOfAnyStage / kGprsPerUnit;
  constexpr u32 kLimits =
      kPs(kUnits) | kVs(kUnits) | kGs(kUnits) | kEs(kUnits) | kHs(kUnits) | kLs(kUnits);
  stream.set(kSqDynGprResourceLimit1, {kLimits});
  stream.set(kSqDynGprResourceLimit1, {kLimits}, Pipe::Graphics);
}

void share_out_cayman(CommandStream& stream, const hw::Chip& chip) {
  stream.set(kSqConfig, {sq_config::kExportSrcC(true),
                         sq_gpr_resource_mgmt_1::kClauseTemporaries(kClauseTemporaries)});
  stream.set(kSpiLdsMgmt,
             {spi_lds_mgmt::kLsUnits(chip.local_bytes() / 4 / spi_lds_mgmt::kDwordsPerUnit)});
}

void share_out_resources(CommandStream& stream, const hw::Chip& chip) {
  if (chip.is_cayman()) {
    share_out_cayman(stream, chip);
  } else {
    share_out_evergreen(stream, chip);
  }
  stream.set(kSqGlobalGprResourceMgmt1, {0, 0});
  stream.set(kSqDynGprCntlPsFlushReq, {sq_dyn_gpr_cntl_ps_flush_req::kDynamicGprs(true)});
  // Every SIMD for every stage but for one bit, as in Mesa, which calls it a hardware workaround.
  stream.set(kSqStaticThreadMgmt1, {~u32{0}, ~u32{0}, ~u32{1}});
  stream.set(kSpiConfigCntl, {0});
  stream.set(kSpiConfigCntl1, {spi_config_cntl_1::kVtxDoneDelay(4)});
}

void silence_graphics(CommandStream& stream) {
  static constexpr std::array<u32, kConstantBufferCount> kZeros{};
  for (const RegisterArray& run : kQuietGraphics) {
    stream.set(run[0], std::span(kZeros).first(run.count), Pipe::Graphics);
  }
  stream.set(kSxSurfaceSync, {sx_surface_sync::kMask(0xF)}, Pipe::Graphics);
  // A constant buffer with a size is preloaded, from an address that may be stale.
  stream.set(kAluConstBufferSizeLs[0], kZeros);
}

void enter_compute_mode(CommandStream& stream) {
  stream.set(kVgtPrimitiveType, {kPointList});
  stream.set(kVgtComputeStart[0], {0, 0, 0});
  stream.set(kVgtGsMode,
             {vgt_gs_mode::kComputeMode(true) | vgt_gs_mode::kPartialLastWavefront(true)});
  stream.set(kVgtShaderStagesEn, {vgt_shader_stages_en::kLs(vgt_shader_stages_en::kLsRunsCompute)});
  stream.set(kSpiComputeInputCntl,
             {spi_compute_input_cntl::kLocalIds(true) | spi_compute_input_cntl::kGroupIds(true) |
              spi_compute_input_cntl::kDisableIndexPack(true)});
  stream.set(kCbColorControl, {cb_color_control::kMode(cb_color_control::kModeNormal) |
                               cb_color_control::kRop3(cb_color_control::kRopCopy)});
  stream.set(kSqLstmpRingItemsize, {0});
  stream.set(kLoopConstant[0], {kUnboundedLoop});
  for (u32 rat = 0; rat < kRatCount; ++rat) stream.set(kCbColorInfo[rat], {0});
}

}  // namespace

void emit_preamble(CommandStream& stream, const hw::Chip& chip) {
  stream.emit(EventWrite{Event::PsPartialFlush});
  stream.emit(EventWrite{Event::CsPartialFlush});
  share_out_resources(stream, chip);
  silence_graphics(stream);
  enter_compute_mode(stream);
  if (chip.is_cayman()) {
    stream.emit(EventWrite{Event::PsPartialFlush});
  } else {
    stream.set(kWaitUntil, {wait_until::k3dIdle(true)});
  }
  stream.emit(EventWrite{Event::CacheFlushAndInvalidate});
  if (chip.is_cayman()) stream.emit(PfpSyncMe{});
}

}  // namespace r600cl::runtime
