#include "hardware/pm4/registers.h"

#include <map>
#include <vector>

#include <fmt/format.h>

namespace r600cl::hw::pm4 {
namespace {

// Every named register by address. Only messages and dumps need it, so it is built on first use.
class Directory {
 public:
  struct Entry {
    std::string name;
    std::vector<Field> fields;
  };

  static const Entry* find(u32 address) {
    // Never destroyed, as the simulator's thread may print while the process exits.
    static const Directory& kDirectory = *new Directory;
    const auto found = kDirectory.entries_.find(address);
    return found == kDirectory.entries_.end() ? nullptr : &found->second;
  }

 private:
  Directory() {
    add_config_registers();
    add_context_registers();
    add_descriptors(kResource);
    add_descriptors(kSampler);
  }

  void add_config_registers() {
    add(kGrbmGfxIndex, {grbm_gfx_index::kSeIndex, grbm_gfx_index::kInstanceBroadcast,
                        grbm_gfx_index::kSeBroadcast});
    add(kWaitUntil, {wait_until::kCpDmaIdle, wait_until::k3dIdle});
    add(kCpCoherCntl,
        {cp_coher_cntl::kColor0To7, cp_coher_cntl::kDepthTarget, cp_coher_cntl::kColor8To11,
         cp_coher_cntl::kFullCache, cp_coher_cntl::kTextureCache, cp_coher_cntl::kVertexCache,
         cp_coher_cntl::kColorCache, cp_coher_cntl::kDepthCache, cp_coher_cntl::kShaderCache,
         cp_coher_cntl::kExportCache, cp_coher_cntl::kEngineMe});
    add(kVgtPrimitiveType);
    add(kVgtNumIndices);
    add(kVgtComputeStart);
    add(kVgtComputeThreadGroupSize);
    add(kSqConfig, {sq_config::kVertexCacheEnable, sq_config::kExportSrcC, sq_config::kCsPriority,
                    sq_config::kLsPriority, sq_config::kHsPriority, sq_config::kPsPriority,
                    sq_config::kVsPriority, sq_config::kGsPriority, sq_config::kEsPriority});
    add(kSqGprResourceMgmt1, {sq_gpr_resource_mgmt_1::kClauseTemporaries});
    add(kSqGprResourceMgmt2);
    add(kSqGprResourceMgmt3);
    add(kSqGlobalGprResourceMgmt1);
    add(kSqGlobalGprResourceMgmt2);
    add(kSqThreadResourceMgmt1);
    add(kSqThreadResourceMgmt2, {sq_thread_resource_mgmt_2::kLsWavefronts});
    add(kSqStackResourceMgmt1);
    add(kSqStackResourceMgmt2);
    add(kSqStackResourceMgmt3, {sq_stack_resource_mgmt_3::kLsEntries});
    add(kSqDynGprCntlPsFlushReq, {sq_dyn_gpr_cntl_ps_flush_req::kDynamicGprs});
    add(kSqLstmpRingBase);
    add(kSqLstmpRingSize);
    add(kSqStaticThreadMgmt1);
    add(kSqStaticThreadMgmt2);
    add(kSqStaticThreadMgmt3);
    add(kSqLdsResourceMgmt, {sq_lds_resource_mgmt::kLsDwords});
    add(kSpiConfigCntl);
    add(kSpiConfigCntl1, {spi_config_cntl_1::kVtxDoneDelay});
    add(kTdCsBorderColorIndex);
    add(kTdCsBorderColor);
  }

  void add_context_registers() {
    add(kAluConstBufferSizePs);
    add(kAluConstBufferSizeVs);
    add(kAluConstBufferSizeGs);
    add(kAluConstBufferSizeHs);
    add(kAluConstBufferSizeLs);
    add(kAluConstCacheLs);
    add(kCbTargetMask);
    add(kSxMisc);
    add(kSxSurfaceSync, {sx_surface_sync::kMask});
    add(kSpiComputeInputCntl, {spi_compute_input_cntl::kLocalIds, spi_compute_input_cntl::kGroupIds,
                               spi_compute_input_cntl::kDisableIndexPack});
    add(kSpiComputeNumThread);
    add(kSpiGprMgmt);
    add(kSpiLdsMgmt, {spi_lds_mgmt::kLsUnits});
    add(kSpiStackMgmt);
    add(kSpiWaveMgmt1);
    add(kSpiWaveMgmt2, {spi_wave_mgmt_2::kCsUnits});
    add(kDbRenderControl, {db_render_control::kColorDisable});
    add(kPaSuScModeCntl, {pa_su_sc_mode_cntl::kCullFront, pa_su_sc_mode_cntl::kCullBack,
                          pa_su_sc_mode_cntl::kClockwise, pa_su_sc_mode_cntl::kFrontType,
                          pa_su_sc_mode_cntl::kBackType});
    add(kPaSuPointSize);
    add(kPaSuPointMinmax);
    add(kPaSuLineCntl);
    add(kDbDepthControl);
    add(kCbColorControl, {cb_color_control::kMode, cb_color_control::kRop3});
    add(kSqLstmpRingItemsize, {sq_lstmp_ring_itemsize::kDwords});
    add(kSqDynGprResourceLimit1,
        {sq_dyn_gpr_resource_limit_1::kPs, sq_dyn_gpr_resource_limit_1::kVs,
         sq_dyn_gpr_resource_limit_1::kGs, sq_dyn_gpr_resource_limit_1::kEs,
         sq_dyn_gpr_resource_limit_1::kHs, sq_dyn_gpr_resource_limit_1::kLs});
    add(kSqPgmStartLs);
    add(kSqPgmResourcesLs, {sq_pgm_resources_ls::kGprs, sq_pgm_resources_ls::kStackSize,
                            sq_pgm_resources_ls::kDx10Clamp});
    add(kSqPgmResources2Ls,
        {sq_pgm_resources_2_ls::kSingleRound, sq_pgm_resources_2_ls::kDoubleRound,
         sq_pgm_resources_2_ls::kSingleDenormals, sq_pgm_resources_2_ls::kDoubleDenormalsIn,
         sq_pgm_resources_2_ls::kDoubleDenormalsOut});
    add(kSqLdsAlloc, {sq_lds_alloc::kDwords, sq_lds_alloc::kWavefronts});
    add(kSqLdsAllocPs);
    add(kSqRingItemsize);
    add(kVgtLsHsConfig);
    add(kVgtTfParam);
    add(kVgtStrmoutBufferConfig);
    add(kVgtGsMode, {vgt_gs_mode::kComputeMode, vgt_gs_mode::kPartialLastWavefront});
    add(kVgtShaderStagesEn, {vgt_shader_stages_en::kLs});
    add(kCbImmedBase);
    add(kCbColorBase);
    add(kCbColorPitch, {cb_color::kPitchTileMax});
    add(kCbColorSlice, {cb_color::kSliceTileMax});
    add(kCbColorView);
    add(kCbColorInfo,
        {cb_color::kFormat, cb_color::kArrayMode, cb_color::kNumberType, cb_color::kCompSwap,
         cb_color::kBlendBypass, cb_color::kRat, cb_color::kResourceType});
    add(kCbColorAttrib, {cb_color::kNonDisplayTiling});
    add(kCbColorDim);
    add(kCbColorCmask);
    add(kCbColorFmask);
    add(kLoopConstant);
  }

  static std::string numbered(std::string_view name, u32 index) {
    return std::string(name).replace(name.find('#'), 1, std::to_string(index));
  }

  void add(const Register& reg, std::initializer_list<Field> fields = {}) {
    entries_[reg.address] = {.name = std::string(reg.name), .fields = fields};
  }

  template <typename Array>
  void add(const Array& array, std::initializer_list<Field> fields = {}) {
    for (u32 i = 0; i < array.count; ++i) {
      add(Register{.name = numbered(array.name, i), .address = array[i].address}, fields);
    }
  }

  void add_descriptors(const RegisterArray& array) {
    add(array);
    for (u32 i = 0; i < array.count; ++i) {
      for (u32 word = 1; word < array.stride / 4; ++word) {
        add(Register{.name = fmt::format("{}[{}]", numbered(array.name, i), word),
                     .address = array[i].address + (4 * word)});
      }
    }
  }

  std::map<u32, Entry> entries_;
};

}  // namespace

std::string register_name(u32 address) {
  const Directory::Entry* entry = Directory::find(address);
  return entry != nullptr ? entry->name : fmt::format("{:#x}", address);
}

std::string describe_register(u32 address, u32 value) {
  std::string text = fmt::format("{} = {:#x}", register_name(address), value);
  const Directory::Entry* entry = Directory::find(address);
  if (entry == nullptr) return text;
  for (const Field& field : entry->fields) {
    if (field.get(value) == 0) continue;
    text += field.max() == 1 ? fmt::format(" {}", field.name)
                             : fmt::format(" {}={}", field.name, field.get(value));
  }
  return text;
}

}  // namespace r600cl::hw::pm4
