#include "winsys/device.h"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>
#include <radeon_drm.h>

#include "support/settings.h"

namespace r600cl::winsys {
namespace {

static_assert(sizeof(Relocation) == sizeof(drm_radeon_cs_reloc));
static_assert(static_cast<u32>(Domain::System) == RADEON_GEM_DOMAIN_CPU);
static_assert(static_cast<u32>(Domain::Gtt) == RADEON_GEM_DOMAIN_GTT);
static_assert(static_cast<u32>(Domain::Vram) == RADEON_GEM_DOMAIN_VRAM);

constexpr int kInterfaceMajor = 2;
constexpr int kOldestMinor = 50;  // Linux 4.12

u64 user_pointer(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

void require(int result, const char* what) {
  if (result != 0) throw DrmError(what, -result);
}

template <class T = u32>
T query(const Device& device, u32 question) {
  T answer = 0;
  drm_radeon_info info{.request = question, .value = user_pointer(&answer)};
  require(device.request(DRM_IOCTL_RADEON_INFO, &info), "Linux did not describe the card");
  return answer;
}

// Radeon's own request codes mean something else to other drivers, so this comes first.
u32 check_driver(const Device& device, const std::string& location) {
  std::array<char, 32> name{};
  drm_version version{.name_len = name.size() - 1, .name = name.data()};
  require(device.request(DRM_IOCTL_VERSION, &version), "Linux did not name its driver");
  if (std::string_view(name.data()) != "radeon") {
    throw ForeignCard(
        fmt::format("{} belongs to the kernel driver {}, not radeon.", location, name.data()));
  }
  if (version.version_major != kInterfaceMajor || version.version_minor < kOldestMinor) {
    throw UnusableCard(fmt::format(
        "{} has version {}.{} of the radeon interface, and {}.{} is needed. Install Linux 4.12 or "
        "later.",
        location, version.version_major, version.version_minor, kInterfaceMajor, kOldestMinor));
  }
  return version.version_minor;
}

// Of a chip with two shader engines, Linux counts the SIMDs of only the last.
u32 count_simds(const Device& device, const hw::Chip& chip) {
  const u32 counted = query(device, RADEON_INFO_ACTIVE_CU_COUNT);
  return counted <= chip.simds_per_engine ? counted * chip.shader_engines : counted;
}

// Linux's default, where a container hides sysfs.
u32 read_lockup_timeout() {
  u32 milliseconds = 10000;
  std::ifstream("/sys/module/radeon/parameters/lockup_timeout") >> milliseconds;
  return milliseconds;
}

DeviceInfo describe(const Device& device, const std::string& location) {
  DeviceInfo info{.location = location, .simulated = location.starts_with(kSimulatedPrefix)};
  info.driver_minor = check_driver(device, location);
  info.pci_id = query(device, RADEON_INFO_DEVICE_ID);
  info.chip = hw::find_chip(info.pci_id);
  if (info.chip == nullptr) {
    throw ForeignCard(fmt::format("{} is a Radeon of another generation (PCI id {:04x}).", location,
                                  info.pci_id));
  }
  if (query(device, RADEON_INFO_ACCEL_WORKING2) == 0) {
    throw UnusableCard(fmt::format(
        "{} ({}) has acceleration turned off, usually for lack of firmware. Install the package "
        "firmware-amd-graphics and reboot; `dmesg | grep radeon` gives Linux's reason.",
        location, info.chip->name));
  }
  info.shader_engines = query(device, RADEON_INFO_MAX_SE);
  info.simds = count_simds(device, *info.chip);
  info.engine_khz = query(device, RADEON_INFO_MAX_SCLK);
  info.crystal_khz = query(device, RADEON_INFO_CLOCK_CRYSTAL_FREQ);
  info.lockup_ms = info.simulated ? settings().sim_lockup_ms : read_lockup_timeout();

  drm_radeon_gem_info memory{};
  require(device.request(DRM_IOCTL_RADEON_GEM_INFO, &memory),
          "Linux did not describe the card's memory");
  info.vram_bytes = memory.vram_size;
  info.visible_vram_bytes = memory.vram_visible;
  info.gart_bytes = memory.gart_size;

  // The clocks come from the video BIOS, which may leave them out. With power management on,
  // Linux gives no APU's: what it tells of the present clock is the idle one.
  if (info.engine_khz == 0) info.engine_khz = info.chip->board.engine_mhz * 1000;
  if (info.crystal_khz == 0) info.crystal_khz = kUsualCrystalKhz;
  return info;
}

}  // namespace

Device::Device(std::unique_ptr<Node> node, const std::string& location) : node_(std::move(node)) {
  try {
    info_ = describe(*this, location);
  } catch (const DrmError& error) {
    throw UnusableCard(fmt::format("{}: {} ({}). `dmesg | grep radeon` may give the reason.",
                                   location, error.what(),
                                   std::generic_category().message(error.error_number())));
  }
}

int Device::request(unsigned long code, void* argument) const noexcept {
  int result = 0;
  do {
    result = node_->ioctl(code, argument);
  } while (result == -EINTR || result == -EAGAIN);
  return result;
}

void Device::submit(std::span<const u32> words, std::span<const Relocation> relocations) const {
  // Without KEEP_TILING_FLAGS, every CB_COLORn_INFO would take a relocation too.
  static constexpr std::array<u32, 2> kFlags = {RADEON_CS_KEEP_TILING_FLAGS, RADEON_CS_RING_GFX};
  const auto chunk = [](u32 id, auto contents) {
    return drm_radeon_cs_chunk{.chunk_id = id,
                               .length_dw = static_cast<u32>(contents.size_bytes() / sizeof(u32)),
                               .chunk_data = user_pointer(contents.data())};
  };
  const std::array chunks = {chunk(RADEON_CHUNK_ID_IB, words),
                             chunk(RADEON_CHUNK_ID_RELOCS, relocations),
                             chunk(RADEON_CHUNK_ID_FLAGS, std::span(kFlags))};
  const std::array pointers = {user_pointer(&chunks[0]), user_pointer(&chunks[1]),
                               user_pointer(&chunks[2])};
  drm_radeon_cs submission{.num_chunks = pointers.size(), .chunks = user_pointer(pointers.data())};
  require(request(DRM_IOCTL_RADEON_CS, &submission), "Linux refused a submission");
}

u32 Device::reset_count() const { return query(*this, RADEON_INFO_GPU_RESET_COUNTER); }

// Linux packs three logarithms of four bits each (evergreen_gpu_init).
MemoryChannels Device::memory_channels() const {
  const u32 config = query(*this, RADEON_INFO_TILING_CONFIG);
  return {.count = 1U << (config & 0xF),
          .banks = 4U << (config >> 4 & 0xF),
          .interleave_bytes = 256U << (config >> 8 & 0xF)};
}

u64 Device::bytes_in(Domain domain) const {
  return query<u64>(*this, domain == Domain::Vram ? RADEON_INFO_VRAM_USAGE : RADEON_INFO_GTT_USAGE);
}

u64 Device::bytes_moved() const { return query<u64>(*this, RADEON_INFO_NUM_BYTES_MOVED); }

u64 Device::timestamp() const { return query<u64>(*this, RADEON_INFO_TIMESTAMP); }

u64 Device::nanoseconds(u64 ticks) const {
  // In two parts, as ticks x 10^6 overflows after a week.
  constexpr u64 kNanosecondsPerMillisecond = 1'000'000;
  const u64 khz = info_.crystal_khz;
  return ticks / khz * kNanosecondsPerMillisecond + ticks % khz * kNanosecondsPerMillisecond / khz;
}

}  // namespace r600cl::winsys
