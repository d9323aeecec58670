#include "runtime/gpu/pm4/preamble.h"

#include "support/settings.h"

namespace r600cl::runtime {
namespace {

using namespace pm4;

constexpr u32 kClauseTemporaries = 4;
constexpr u32 kMesasWavefronts = 128;
constexpr u32 kGprsOfAnyStage = 240;  // dynamic allocation needs a limit below the whole file

constexpr u32 kUnlimitedLoopConstant = ~u32{0};
constexpr std::array<u32, kConstantBufferCount> kZeros{};

// Which copy a SURFACE_SYNC consults is not stated, so both get this.
constexpr u32 kSyncedSurfaces =
    sx_surface_sync::kMask(sx_surface_sync::kStreamOutput | sx_surface_sync::kCachelessRats);

void partition_evergreen(CommandStream& stream, const hw::Chip& chip) {
  using namespace sq_config;
  stream.set(kSqConfig,
             {kVertexCacheEnable(chip.has_vertex_cache) | kExportSrcC(true) | kLsPriority(3) |
                  kHsPriority(3) | kVsPriority(1) | kGsPriority(2) | kEsPriority(3),
              sq_gpr_resource_mgmt_1::kClauseTemporaries(kClauseTemporaries), 0, 0});
  const u32 wavefronts = settings().avoid.all_wavefronts ? kMesasWavefronts : chip.wave_slots;
  stream.set(kSqThreadResourceMgmt1, {0, sq_thread_resource_mgmt_2::kLsWavefronts(wavefronts), 0, 0,
                                      sq_stack_resource_mgmt_3::kLsEntries(chip.stack_entries)});
  stream.set(kSqLdsResourceMgmt, {sq_lds_resource_mgmt::kLsDwords(chip.lds_dwords)});

  using namespace sq_dyn_gpr_resource_limit_1;
  constexpr u32 kUnits = kGprsOfAnyStage / kGprsPerUnit;
  constexpr u32 kLimits =
      kPs(kUnits) | kVs(kUnits) | kGs(kUnits) | kEs(kUnits) | kHs(kUnits) | kLs(kUnits);
  stream.set(kSqDynGprResourceLimit1, {kLimits});
  stream.set(kSqDynGprResourceLimit1, {kLimits}, Pipe::Graphics);
}

void partition_resources(CommandStream& stream, const hw::Chip& chip) {
  if (chip.is_cayman()) {
    stream.set(kSqConfig, {sq_config::kExportSrcC(true),
                           sq_gpr_resource_mgmt_1::kClauseTemporaries(kClauseTemporaries)});
  } else {
    partition_evergreen(stream, chip);
  }
  stream.set(kSqGlobalGprResourceMgmt1, {0, 0});
  stream.set(kSqDynGprCntlPsFlushReq, {sq_dyn_gpr_cntl_ps_flush_req::kDynamicGprs(true)});
  // Every SIMD for every stage but for one bit, as in Mesa, which calls it a hardware workaround.
  stream.set(kSqStaticThreadMgmt1, {~u32{0}, ~u32{0}, ~u32{1}});
  stream.set(kSpiConfigCntl, {0});
  stream.set(kSpiConfigCntl1, {spi_config_cntl_1::kVtxDoneDelay(4)});
}

void disable_graphics(CommandStream& stream) {
  for (const RegisterArray& run : kQuietGraphics) {
    stream.set(run[0], std::span(kZeros).first(run.count), Pipe::Graphics);
  }
  stream.set(kSxSurfaceSync, {kSyncedSurfaces}, Pipe::Graphics);
}

// Steps 4 and 9 of "State Requirements for Compute" in AMD's acceleration guide.
void disable_rasteriser(CommandStream& stream) {
  using namespace pa_su_sc_mode_cntl;
  stream.set(kDbRenderControl, {db_render_control::kColorDisable(true)});
  stream.set(kPaSuScModeCntl, {kCullFront(true) | kCullBack(true) | kClockwise(true) |
                               kFrontType(kTriangles) | kBackType(kTriangles)});
  stream.set(kPaSuPointSize, {0, 0, 0});  // to PA_SU_LINE_CNTL
}

}  // namespace

void emit_compute_context(CommandStream& stream) {
  disable_rasteriser(stream);
  stream.set(kSxSurfaceSync, {kSyncedSurfaces});
  // A constant buffer with a size is preloaded, from an address that may be stale.
  stream.set(kAluConstBufferSizeLs[0], kZeros);
  stream.set(kVgtGsMode,
             {vgt_gs_mode::kComputeMode(true) | vgt_gs_mode::kPartialLastWavefront(true)});
  stream.set(kVgtShaderStagesEn, {vgt_shader_stages_en::kLs(vgt_shader_stages_en::kLsRunsCompute)});
  stream.set(kSpiComputeInputCntl,
             {spi_compute_input_cntl::kLocalIds(true) | spi_compute_input_cntl::kGroupIds(true) |
              spi_compute_input_cntl::kDisableIndexPack(true)});
  stream.set(kCbColorControl, {cb_color_control::kMode(cb_color_control::kModeNormal) |
                               cb_color_control::kRop3(cb_color_control::kRopCopy)});
  stream.set(kSqLstmpRingItemsize, {0});
  stream.set(kLoopConstant[0], {kUnlimitedLoopConstant});
  for (u32 rat = 0; rat < kRatCount; ++rat) stream.set(kCbColorInfo[rat], {0});
}

void emit_preamble(CommandStream& stream, const hw::Chip& chip) {
  stream.emit(EventWrite{Event::PsPartialFlush});
  stream.emit(EventWrite{Event::CsPartialFlush});
  partition_resources(stream, chip);
  disable_graphics(stream);
  stream.set(kVgtPrimitiveType, {kPointList});
  stream.set(kVgtComputeStart[0], {0, 0, 0});
  emit_compute_context(stream);
  if (chip.is_cayman()) {
    stream.emit(EventWrite{Event::PsPartialFlush});
  } else {
    stream.set(kWaitUntil, {wait_until::k3dIdle(true)});
  }
  stream.emit(EventWrite{Event::CacheFlushAndInvalidate});
  if (chip.is_cayman()) stream.emit(PfpSyncMe{});
}

}  // namespace r600cl::runtime
