#include "tests/simulator/device/rig.h"

#include <cstring>

#include <radeon_drm.h>

#include "simulator/drm/client.h"

namespace r600cl::test {

Rig::Rig(std::string_view chip, sim::Options options)
    : card_([&] {
        options.report = [this](std::string_view report) {
          const std::lock_guard lock(mutex_);
          reports_.append(report) += '\n';
        };
        return std::make_shared<sim::Card>(*hw::find_chip(chip), options);
      }()),
      device_(another_client(), "sim:test") {}

std::unique_ptr<winsys::Node> Rig::another_client() const {
  return std::make_unique<sim::Client>(card_);
}

winsys::BufferObject Rig::gtt(u64 bytes) const {
  winsys::BufferObject object(device_, bytes, winsys::Placement::Gtt);
  std::memset(object.map(), 0, object.size());
  return object;
}

winsys::BufferObject Rig::vram(u64 bytes) const {
  return {device_, bytes, winsys::Placement::Vram};
}

u32 Rig::domain_of(const winsys::BufferObject& object) const {
  drm_radeon_gem_busy busy{.handle = object.handle()};
  device_.request(DRM_IOCTL_RADEON_GEM_BUSY, &busy);
  return busy.domain;
}

int Rig::submit(std::span<const u32> words, std::span<const winsys::Relocation> table, u32 ring,
                u32 flags) const {
  const auto address = [](const void* pointer) { return reinterpret_cast<u64>(pointer); };
  const std::array<u32, 2> settings = {flags, ring};
  const std::array<drm_radeon_cs_chunk, 3> chunks = {{
      {RADEON_CHUNK_ID_IB, static_cast<u32>(words.size()), address(words.data())},
      {RADEON_CHUNK_ID_RELOCS, static_cast<u32>(table.size_bytes() / 4), address(table.data())},
      {RADEON_CHUNK_ID_FLAGS, 2, address(settings.data())},
  }};
  const std::array pointers = {address(&chunks[0]), address(&chunks[1]), address(&chunks[2])};
  drm_radeon_cs request{.num_chunks = pointers.size(), .chunks = address(pointers.data())};
  return device_.node().ioctl(DRM_IOCTL_RADEON_CS, &request);
}

std::string Rig::take_reports() {
  const std::lock_guard lock(mutex_);
  return std::exchange(reports_, "");
}

}  // namespace r600cl::test
