#include "simulator/drm/queries.h"

#include <bit>
#include <cerrno>
#include <cstring>

namespace r600cl::sim {
namespace {

// The text is cut to the caller's room, with no NUL, and the length is that of the whole.
void hand_back(std::string_view text, char* buffer, __kernel_size_t& length) {
  if (buffer != nullptr) text.copy(buffer, length);
  length = text.size();
}

// Only drawing depends on the figures for tiles and the map of back ends. They are those of CEDAR,
// CYPRESS, BARTS and CAYMAN, and only plausible for the other chips.
u32 tile_pipes(const hw::Chip& chip) { return chip.pipes * chip.shader_engines; }
bool is_wide(const hw::Chip& chip) { return chip.shader_engines > 1; }

u32 tiling_config(const hw::Chip& chip) {
  const u32 banks = is_wide(chip) ? 2 : 1;  // 16 or 8; the pipe interleave above them is 256 bytes
  return std::countr_zero(tile_pipes(chip)) | banks << 4;
}

std::optional<u32> small_answer(const Card& card, u32 question, u32 argument) {
  const hw::Chip& chip = card.chip;
  switch (question) {
    case RADEON_INFO_DEVICE_ID: return chip.board.pci_id;
    case RADEON_INFO_ACCEL_WORKING: return chip.family > hw::Family::Hemlock;
    case RADEON_INFO_ACCEL_WORKING2:
    case RADEON_INFO_FUSION_GART_WORKING:
    case RADEON_INFO_VA_UNMAP_WORKING: return 1;
    case RADEON_INFO_TILING_CONFIG: return tiling_config(chip);
    case RADEON_INFO_CLOCK_CRYSTAL_FREQ: return Clock::kCrystalKhz;
    case RADEON_INFO_NUM_BACKENDS: return hw::memory_units(chip).render_back_ends;
    case RADEON_INFO_NUM_TILE_PIPES: return tile_pipes(chip);
    case RADEON_INFO_BACKEND_MAP: return is_wide(chip) ? 0x76543210 : 0;
    case RADEON_INFO_MAX_PIPES: return chip.pipes;
    case RADEON_INFO_MAX_SE: return chip.shader_engines;
    case RADEON_INFO_MAX_SCLK: return chip.is_apu ? 0 : chip.board.engine_mhz * 1000;  // as Linux
    case RADEON_INFO_CURRENT_GPU_SCLK: return chip.board.engine_mhz;
    case RADEON_INFO_ACTIVE_CU_COUNT: return chip.simds_per_engine;  // as Linux miscounts them
    case RADEON_INFO_GPU_RESET_COUNTER: return card.ring.reset_count();
    case RADEON_INFO_RING_WORKING:
      if (argument > RADEON_CS_RING_VCE) return std::nullopt;
      return argument <= RADEON_CS_RING_DMA;  // there are no video engines
    default: return std::nullopt;
  }
}

std::optional<u64> large_answer(const Card& card, u32 question) {
  switch (question) {
    case RADEON_INFO_TIMESTAMP: return card.ring.clock().ticks();
    case RADEON_INFO_NUM_BYTES_MOVED: return card.memory.bytes_moved();
    case RADEON_INFO_VRAM_USAGE: return card.memory.bytes_in(RADEON_GEM_DOMAIN_VRAM);
    case RADEON_INFO_GTT_USAGE: return card.memory.bytes_in(RADEON_GEM_DOMAIN_GTT);
    default: return std::nullopt;
  }
}

}  // namespace

int answer_version(drm_version& version, std::string_view driver, int minor) {
  version.version_major = 2;
  version.version_minor = minor;
  version.version_patchlevel = 0;
  hand_back(driver, version.name, version.name_len);
  hand_back("20080528", version.date, version.date_len);
  hand_back("ATI Radeon", version.desc, version.desc_len);
  return 0;
}

int answer_info(const Card& card, const drm_radeon_info& info) {
  void* value = reinterpret_cast<void*>(info.value);
  if (value == nullptr) return -EFAULT;
  u32 argument = 0;
  if (info.request == RADEON_INFO_RING_WORKING) std::memcpy(&argument, value, sizeof argument);
  if (const auto small = small_answer(card, info.request, argument)) {
    std::memcpy(value, &*small, sizeof *small);
  } else if (const auto large = large_answer(card, info.request)) {
    std::memcpy(value, &*large, sizeof *large);
  } else {
    return -EINVAL;
  }
  return 0;
}

int answer_memory_info(const Card& card, drm_radeon_gem_info& info) {
  info = {.gart_size = card.memory.gart_bytes(),
          .vram_size = card.memory.vram_bytes(),
          .vram_visible = card.memory.visible_vram_bytes()};
  return 0;
}

}  // namespace r600cl::sim
