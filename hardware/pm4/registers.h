// The registers that a compute dispatch depends on. Each is followed by a namespace of its fields.
// Compute runs on the hardware's LS stage.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "hardware/pm4/field.h"

namespace r600cl::hw::pm4 {

inline constexpr u32 kRatCount = 12;
inline constexpr u32 kMaskedRatCount = 8;  // those that CB_TARGET_MASK covers
inline constexpr u32 kConstantBufferCount = 16;
inline constexpr u32 kResourceCount = 176;
inline constexpr u32 kSamplerCount = 18;
inline constexpr u32 kLoopConstantCount = 32;
inline constexpr u32 kResourceWords = 8;
inline constexpr u32 kSamplerWords = 3;
inline constexpr u32 kMaxGroupsPerDimension = 65535;

// Base registers hold addresses, and size registers sizes, in blocks of 256 bytes.
inline constexpr u32 kBlockBytes = 256;

struct Register {
  std::string_view name;
  u32 address = 0;  // in bytes
};

// Like registers at regular distances. A '#' in the name stands for the index.
struct RegisterArray {
  std::string_view name;
  u32 first = 0;
  u32 count = 1;
  u32 stride = 4;

  constexpr Register operator[](u32 index) const {
    return {.name = name, .address = first + (index * stride)};
  }
};

// One register of each colour buffer. The last four buffers have fewer and lie closer together.
struct ColorRegister {
  std::string_view name;
  u32 word = 0;
  u32 count = kRatCount;

  constexpr Register operator[](u32 rat) const {
    const u32 base =
        rat < kMaskedRatCount ? 0x28C60 + (0x3C * rat) : 0x28E40 + (0x1C * (rat - kMaskedRatCount));
    return {.name = name, .address = base + (4 * word)};
  }
};

// Config registers: one copy for the whole chip, so change them only while it is idle.

inline constexpr Register kGrbmGfxIndex{"GRBM_GFX_INDEX", 0x802C};
namespace grbm_gfx_index {
inline constexpr Field kSeIndex{"SE_INDEX", 23, 16};
inline constexpr Field kInstanceBroadcast{"INSTANCE_BROADCAST_WRITES", 30};
inline constexpr Field kSeBroadcast{"SE_BROADCAST_WRITES", 31};
}  // namespace grbm_gfx_index

inline constexpr Register kWaitUntil{"WAIT_UNTIL", 0x8040};  // Cayman uses events instead
namespace wait_until {
inline constexpr Field kCpDmaIdle{"WAIT_CP_DMA_IDLE", 8};
inline constexpr Field k3dIdle{"WAIT_3D_IDLE", 15};
}  // namespace wait_until

inline constexpr Register kCpCoherCntl{"CP_COHER_CNTL", 0x85F0};  // set by SURFACE_SYNC
namespace cp_coher_cntl {
inline constexpr Field kColor0To7{"CB0_7_DEST_BASE", 13, 6};
inline constexpr Field kDepthTarget{"DB_DEST_BASE", 14};
inline constexpr Field kColor8To11{"CB8_11_DEST_BASE", 18, 15};
inline constexpr Field kFullCache{"FULL_CACHE", 20};
inline constexpr Field kTextureCache{"TC_ACTION", 23};
inline constexpr Field kVertexCache{"VC_ACTION", 24};
inline constexpr Field kColorCache{"CB_ACTION", 25};
inline constexpr Field kDepthCache{"DB_ACTION", 26};
inline constexpr Field kShaderCache{"SH_ACTION", 27};  // instructions and constants
inline constexpr Field kExportCache{"SMX_ACTION", 28};
inline constexpr Field kEngineMe{"ENGINE_ME", 31};  // Cayman: not in the prefetcher
}  // namespace cp_coher_cntl

inline constexpr Register kVgtPrimitiveType{"VGT_PRIMITIVE_TYPE", 0x8958};
inline constexpr u32 kPointList = 1;

inline constexpr Register kVgtNumIndices{"VGT_NUM_INDICES", 0x8970};  // work-items in a work-group
inline constexpr RegisterArray kVgtComputeStart{"VGT_COMPUTE_START_#", 0x899C, 3};
inline constexpr Register kVgtComputeThreadGroupSize{"VGT_COMPUTE_THREAD_GROUP_SIZE", 0x89AC};

inline constexpr Register kSqConfig{"SQ_CONFIG", 0x8C00};
namespace sq_config {
inline constexpr Field kVertexCacheEnable{"VC_ENABLE", 0};
inline constexpr Field kExportSrcC{"EXPORT_SRC_C", 1};
// The priorities exist on Evergreen only.
inline constexpr Field kCsPriority{"CS_PRIO", 19, 18};
inline constexpr Field kLsPriority{"LS_PRIO", 21, 20};
inline constexpr Field kHsPriority{"HS_PRIO", 23, 22};
inline constexpr Field kPsPriority{"PS_PRIO", 25, 24};
inline constexpr Field kVsPriority{"VS_PRIO", 27, 26};
inline constexpr Field kGsPriority{"GS_PRIO", 29, 28};
inline constexpr Field kEsPriority{"ES_PRIO", 31, 30};
}  // namespace sq_config

inline constexpr Register kSqGprResourceMgmt1{"SQ_GPR_RESOURCE_MGMT_1", 0x8C04};
namespace sq_gpr_resource_mgmt_1 {
inline constexpr Field kClauseTemporaries{"NUM_CLAUSE_TEMP_GPRS", 31, 28};
}
inline constexpr Register kSqGprResourceMgmt2{"SQ_GPR_RESOURCE_MGMT_2", 0x8C08};
inline constexpr Register kSqGprResourceMgmt3{"SQ_GPR_RESOURCE_MGMT_3", 0x8C0C};
inline constexpr Register kSqGlobalGprResourceMgmt1{"SQ_GLOBAL_GPR_RESOURCE_MGMT_1", 0x8C10};
inline constexpr Register kSqGlobalGprResourceMgmt2{"SQ_GLOBAL_GPR_RESOURCE_MGMT_2", 0x8C14};

inline constexpr Register kSqThreadResourceMgmt1{"SQ_THREAD_RESOURCE_MGMT_1", 0x8C18};
inline constexpr Register kSqThreadResourceMgmt2{"SQ_THREAD_RESOURCE_MGMT_2", 0x8C1C};
namespace sq_thread_resource_mgmt_2 {
inline constexpr Field kLsWavefronts{"NUM_LS_THREADS", 15, 8};
}
inline constexpr Register kSqStackResourceMgmt1{"SQ_STACK_RESOURCE_MGMT_1", 0x8C20};
inline constexpr Register kSqStackResourceMgmt2{"SQ_STACK_RESOURCE_MGMT_2", 0x8C24};
inline constexpr Register kSqStackResourceMgmt3{"SQ_STACK_RESOURCE_MGMT_3", 0x8C28};
namespace sq_stack_resource_mgmt_3 {
inline constexpr Field kLsEntries{"NUM_LS_STACK_ENTRIES", 27, 16};
}

inline constexpr Register kSqDynGprCntlPsFlushReq{"SQ_DYN_GPR_CNTL_PS_FLUSH_REQ", 0x8D8C};
namespace sq_dyn_gpr_cntl_ps_flush_req {
inline constexpr Field kDynamicGprs{"DYN_GPR_ENABLE", 8};
}

inline constexpr Register kSqLstmpRingBase{"SQ_LSTMP_RING_BASE", 0x8E10};  // relocated
inline constexpr Register kSqLstmpRingSize{"SQ_LSTMP_RING_SIZE", 0x8E14};

inline constexpr Register kSqStaticThreadMgmt1{"SQ_STATIC_THREAD_MGMT_1", 0x8E20};
inline constexpr Register kSqStaticThreadMgmt2{"SQ_STATIC_THREAD_MGMT_2", 0x8E24};
inline constexpr Register kSqStaticThreadMgmt3{"SQ_STATIC_THREAD_MGMT_3", 0x8E28};

inline constexpr Register kSqLdsResourceMgmt{"SQ_LDS_RESOURCE_MGMT", 0x8E2C};  // Evergreen
namespace sq_lds_resource_mgmt {
inline constexpr Field kLsDwords{"NUM_LS_LDS", 31, 16};
}

inline constexpr Register kSpiConfigCntl{"SPI_CONFIG_CNTL", 0x9100};
inline constexpr Register kSpiConfigCntl1{"SPI_CONFIG_CNTL_1", 0x913C};
namespace spi_config_cntl_1 {
inline constexpr Field kVtxDoneDelay{"VTX_DONE_DELAY", 3, 0};
}

// The index selects the sampler whose border the four colour registers then set.
inline constexpr Register kTdCsBorderColorIndex{"TD_CS_BORDER_COLOR_INDEX", 0xA464};
inline constexpr RegisterArray kTdCsBorderColor{"TD_CS_BORDER_COLOR_#", 0xA468, 4};

// Context registers: a packet's compute bit chooses between the graphics and the compute copy.

inline constexpr Register kDbRenderControl{"DB_RENDER_CONTROL", 0x28000};
namespace db_render_control {
inline constexpr Field kColorDisable{"COLOR_DISABLE", 12};
}

inline constexpr RegisterArray kAluConstBufferSizePs{"ALU_CONST_BUFFER_SIZE_PS_#", 0x28140, 16};
inline constexpr RegisterArray kAluConstBufferSizeVs{"ALU_CONST_BUFFER_SIZE_VS_#", 0x28180, 16};
inline constexpr RegisterArray kAluConstBufferSizeGs{"ALU_CONST_BUFFER_SIZE_GS_#", 0x281C0, 16};
inline constexpr RegisterArray kAluConstBufferSizeHs{"ALU_CONST_BUFFER_SIZE_HS_#", 0x28F80, 16};
inline constexpr RegisterArray kAluConstBufferSizeLs{"ALU_CONST_BUFFER_SIZE_LS_#", 0x28FC0, 16};
inline constexpr RegisterArray kAluConstCacheLs{"ALU_CONST_CACHE_LS_#", 0x28F40, 16};  // relocated

inline constexpr Register kCbTargetMask{"CB_TARGET_MASK", 0x28238};
namespace cb_target_mask {
constexpr Field target(u32 rat) { return {"TARGET_ENABLE", 4 * rat + 3, 4 * rat}; }
}  // namespace cb_target_mask

inline constexpr Register kSxMisc{"SX_MISC", 0x28350};
inline constexpr Register kSxSurfaceSync{"SX_SURFACE_SYNC", 0x28354};
namespace sx_surface_sync {
// What a SURFACE_SYNC of the export cache waits for.
inline constexpr Field kMask{"SURFACE_SYNC_MASK", 9, 0};
inline constexpr u32 kStreamOutput = 0xF;
inline constexpr u32 kCachelessRats = 0x200;
}  // namespace sx_surface_sync

inline constexpr Register kSpiComputeInputCntl{"SPI_COMPUTE_INPUT_CNTL", 0x286E8};
namespace spi_compute_input_cntl {
inline constexpr Field kLocalIds{"TID_IN_GROUP_ENA", 0};
inline constexpr Field kGroupIds{"TGID_ENA", 1};
inline constexpr Field kDisableIndexPack{"DISABLE_INDEX_PACK", 2};
}  // namespace spi_compute_input_cntl

inline constexpr RegisterArray kSpiComputeNumThread{"SPI_COMPUTE_NUM_THREAD_#", 0x286EC, 3};

// Cayman's limits on what one context may take. A field of zero sets none.
inline constexpr Register kSpiGprMgmt{"SPI_GPR_MGMT", 0x286F8};
inline constexpr Register kSpiLdsMgmt{"SPI_LDS_MGMT", 0x286FC};
namespace spi_lds_mgmt {
inline constexpr Field kLsUnits{"NUM_LS_LDS", 15, 8};
inline constexpr u32 kDwordsPerUnit = 32;
}  // namespace spi_lds_mgmt
inline constexpr Register kSpiStackMgmt{"SPI_STACK_MGMT", 0x28700};
inline constexpr Register kSpiWaveMgmt1{"SPI_WAVE_MGMT_1", 0x28704};
inline constexpr Register kSpiWaveMgmt2{"SPI_WAVE_MGMT_2", 0x28708};
namespace spi_wave_mgmt_2 {
inline constexpr Field kCsUnits{"NUM_CS_WAVES_ONE_RING", 4, 0};
inline constexpr u32 kWavefrontsPerUnit = 8;
}  // namespace spi_wave_mgmt_2

inline constexpr Register kDbDepthControl{"DB_DEPTH_CONTROL", 0x28800};

inline constexpr Register kCbColorControl{"CB_COLOR_CONTROL", 0x28808};
namespace cb_color_control {
inline constexpr Field kMode{"MODE", 6, 4};
inline constexpr Field kRop3{"ROP3", 23, 16};
inline constexpr u32 kModeNormal = 1;
inline constexpr u32 kRopCopy = 0xCC;
}  // namespace cb_color_control

inline constexpr Register kPaSuScModeCntl{"PA_SU_SC_MODE_CNTL", 0x28814};
namespace pa_su_sc_mode_cntl {
inline constexpr Field kCullFront{"CULL_FRONT", 0};
inline constexpr Field kCullBack{"CULL_BACK", 1};
inline constexpr Field kClockwise{"FACE", 2};
inline constexpr Field kFrontType{"POLYMODE_FRONT_PTYPE", 7, 5};
inline constexpr Field kBackType{"POLYMODE_BACK_PTYPE", 10, 8};
inline constexpr u32 kTriangles = 2;
}  // namespace pa_su_sc_mode_cntl

inline constexpr Register kSqLstmpRingItemsize{"SQ_LSTMP_RING_ITEMSIZE", 0x28830};
namespace sq_lstmp_ring_itemsize {
inline constexpr Field kDwords{"ITEMSIZE", 14, 0};
}  // namespace sq_lstmp_ring_itemsize

inline constexpr Register kSqDynGprResourceLimit1{"SQ_DYN_GPR_RESOURCE_LIMIT_1", 0x28838};
namespace sq_dyn_gpr_resource_limit_1 {
inline constexpr Field kPs{"PS_GPRS", 4, 0};
inline constexpr Field kVs{"VS_GPRS", 9, 5};
inline constexpr Field kGs{"GS_GPRS", 14, 10};
inline constexpr Field kEs{"ES_GPRS", 19, 15};
inline constexpr Field kHs{"HS_GPRS", 24, 20};
inline constexpr Field kLs{"LS_GPRS", 29, 25};
inline constexpr u32 kGprsPerUnit = 8;
inline constexpr u32 kUsableGprs = 240;  // zero should mean no limit, but misbehaves
}  // namespace sq_dyn_gpr_resource_limit_1

inline constexpr Register kSqPgmStartLs{"SQ_PGM_START_LS", 0x288D0};  // relocated

inline constexpr Register kSqPgmResourcesLs{"SQ_PGM_RESOURCES_LS", 0x288D4};
namespace sq_pgm_resources_ls {
inline constexpr Field kGprs{"NUM_GPRS", 7, 0};
inline constexpr Field kStackSize{"STACK_SIZE", 15, 8};
inline constexpr Field kDx10Clamp{"DX10_CLAMP", 21};
}  // namespace sq_pgm_resources_ls

inline constexpr Register kSqPgmResources2Ls{"SQ_PGM_RESOURCES_2_LS", 0x288D8};
namespace sq_pgm_resources_2_ls {
inline constexpr Field kSingleRound{"SINGLE_ROUND", 1, 0};  // 0: to nearest even
inline constexpr Field kDoubleRound{"DOUBLE_ROUND", 3, 2};
inline constexpr Field kSingleDenormals{"ALLOW_SINGLE_DENORM", 5, 4};  // in, out
inline constexpr Field kDoubleDenormalsIn{"ALLOW_DOUBLE_DENORM_IN", 6};
inline constexpr Field kDoubleDenormalsOut{"ALLOW_DOUBLE_DENORM_OUT", 7};
}  // namespace sq_pgm_resources_2_ls

inline constexpr Register kSqLdsAlloc{"SQ_LDS_ALLOC", 0x288E8};
namespace sq_lds_alloc {
inline constexpr Field kDwords{"SIZE", 13, 0};
inline constexpr Field kWavefronts{"NUM_WAVES", 21, 14};
}  // namespace sq_lds_alloc

inline constexpr Register kSqLdsAllocPs{"SQ_LDS_ALLOC_PS", 0x288EC};

// Of the rings between graphics stages, and of those stages' scratch rings.
inline constexpr RegisterArray kSqRingItemsize{"SQ_RING_ITEMSIZE_#", 0x28900, 6};

inline constexpr Register kPaSuPointSize{"PA_SU_POINT_SIZE", 0x28A00};
inline constexpr Register kPaSuPointMinmax{"PA_SU_POINT_MINMAX", 0x28A04};
inline constexpr Register kPaSuLineCntl{"PA_SU_LINE_CNTL", 0x28A08};

inline constexpr Register kVgtGsMode{"VGT_GS_MODE", 0x28A40};
namespace vgt_gs_mode {
inline constexpr Field kComputeMode{"COMPUTE_MODE", 14};
inline constexpr Field kPartialLastWavefront{"PARTIAL_THD_AT_EOI", 17};
}  // namespace vgt_gs_mode

inline constexpr Register kVgtShaderStagesEn{"VGT_SHADER_STAGES_EN", 0x28B54};
namespace vgt_shader_stages_en {
inline constexpr Field kLs{"LS_EN", 1, 0};
inline constexpr u32 kLsRunsCompute = 2;
}  // namespace vgt_shader_stages_en

inline constexpr Register kVgtLsHsConfig{"VGT_LS_HS_CONFIG", 0x28B58};
inline constexpr Register kVgtTfParam{"VGT_TF_PARAM", 0x28B6C};
inline constexpr Register kVgtStrmoutBufferConfig{"VGT_STRMOUT_BUFFER_CONFIG", 0x28B98};

// Where a RAT's returning operations leave their results. Relocated.
inline constexpr RegisterArray kCbImmedBase{"CB_IMMED#_BASE", 0x28B9C, kRatCount};

// A RAT is a colour buffer. BASE, ATTRIB, CMASK and FMASK each take a relocation.
inline constexpr ColorRegister kCbColorBase{"CB_COLOR#_BASE", 0};
inline constexpr ColorRegister kCbColorPitch{"CB_COLOR#_PITCH", 1};
inline constexpr ColorRegister kCbColorSlice{"CB_COLOR#_SLICE", 2};
inline constexpr ColorRegister kCbColorView{"CB_COLOR#_VIEW", 3};
inline constexpr ColorRegister kCbColorInfo{"CB_COLOR#_INFO", 4};
inline constexpr ColorRegister kCbColorAttrib{"CB_COLOR#_ATTRIB", 5};
inline constexpr ColorRegister kCbColorDim{"CB_COLOR#_DIM", 6};
inline constexpr ColorRegister kCbColorCmask{"CB_COLOR#_CMASK", 7, kMaskedRatCount};
inline constexpr ColorRegister kCbColorFmask{"CB_COLOR#_FMASK", 9, kMaskedRatCount};
namespace cb_color {
inline constexpr Field kPitchTileMax{"PITCH_TILE_MAX", 10, 0};  // texels / 8 - 1
inline constexpr Field kSliceTileMax{"SLICE_TILE_MAX", 21, 0};  // texels / 64 - 1
inline constexpr Field kFormat{"FORMAT", 7, 2};                 // INFO; zero unbinds
inline constexpr Field kArrayMode{"ARRAY_MODE", 11, 8};
inline constexpr Field kNumberType{"NUMBER_TYPE", 14, 12};
inline constexpr Field kCompSwap{"COMP_SWAP", 16, 15};
inline constexpr Field kBlendBypass{"BLEND_BYPASS", 20};
inline constexpr Field kRat{"RAT", 26};
inline constexpr Field kResourceType{"RESOURCE_TYPE", 29, 27};
inline constexpr Field kNonDisplayTiling{"NON_DISP_TILING_ORDER", 4};  // ATTRIB
inline constexpr Field kWidthMax{"WIDTH_MAX", 15, 0};                  // DIM of an image
inline constexpr Field kHeightMax{"HEIGHT_MAX", 31, 16};
}  // namespace cb_color

// Graphics state that another program's drawing leaves set, and that is zero at each of Mesa's
// dispatches: which stages run and what they allocate, and the constants that the chip loads ahead,
// from stale addresses. Each is a run of consecutive registers.
inline constexpr auto kQuietGraphics = std::to_array<RegisterArray>({
    {.first = kDbDepthControl.address},
    {.first = kSxMisc.address},
    {.first = kSpiComputeInputCntl.address},
    {.first = kSqLdsAlloc.address, .count = 2},
    kSqRingItemsize,
    {.first = kVgtGsMode.address},
    {.first = kVgtShaderStagesEn.address, .count = 2},
    {.first = kVgtTfParam.address},
    {.first = kVgtStrmoutBufferConfig.address},
    kAluConstBufferSizePs,
    kAluConstBufferSizeVs,
    kAluConstBufferSizeGs,
    kAluConstBufferSizeHs,
    kAluConstBufferSizeLs,
});

// The compute stage's share of the descriptors and loop constants, numbered as shaders see them.

inline constexpr RegisterArray kResource{"CS_RESOURCE_#", 0x30000 + (816 * 4 * kResourceWords),
                                         kResourceCount, 4 * kResourceWords};
inline constexpr RegisterArray kSampler{"CS_SAMPLER_#", 0x3C000 + (90 * 4 * kSamplerWords),
                                        kSamplerCount, 4 * kSamplerWords};
// To LOOP_START_DX10, the whole dword is the most iterations that a loop may make.
inline constexpr RegisterArray kLoopConstant{"CS_LOOP_CONST_#", 0x3A200 + (160 * 4),
                                             kLoopConstantCount};

// "SQ_CONFIG", "CB_COLOR3_INFO", "CS_RESOURCE_1[2]", or the address in hex if it has no name here.
std::string register_name(u32 address);

// The register's name and value, with the fields that are not zero.
std::string describe_register(u32 address, u32 value);

}  // namespace r600cl::hw::pm4
