#include "winsys/buffer_object.h"

#include <cerrno>
#include <utility>

#include <radeon_drm.h>

namespace r600cl::winsys {
namespace {

// Should it be evicted, VRAM's contents need no snooping either. NO_CPU_ACCESS is not set, though
// true: Linux would start such objects at 256 MiB, and so cut the free VRAM in two.
u32 creation_flags(Placement placement) {
  return placement == Placement::Gtt ? 0 : RADEON_GEM_GTT_WC;
}

Domain domain_of(Placement placement) {
  const bool in_vram = placement == Placement::Vram || placement == Placement::VramOrGtt;
  return in_vram ? Domain::Vram : Domain::Gtt;
}

}  // namespace

BufferObject::BufferObject(const Device& device, u64 bytes, Placement placement)
    : domain_(domain_of(placement)),
      listed_(static_cast<u32>(domain_) |
              (placement == Placement::VramOrGtt ? RADEON_GEM_DOMAIN_GTT : 0)),
      size_(round_up(bytes, kPageBytes)) {
  drm_radeon_gem_create create{.size = bytes,
                               .alignment = kPageBytes,
                               .initial_domain = static_cast<u32>(domain_),
                               .flags = creation_flags(placement)};
  if (const int result = device.request(DRM_IOCTL_RADEON_GEM_CREATE, &create); result != 0) {
    throw DrmError("Linux could not create a buffer object", -result);
  }
  device_ = &device;
  handle_ = create.handle;
}

BufferObject::BufferObject(BufferObject&& other) noexcept { swap(other); }

BufferObject& BufferObject::operator=(BufferObject&& other) noexcept {
  BufferObject(std::move(other)).swap(*this);
  return *this;
}

BufferObject::~BufferObject() {
  if (device_ == nullptr) return;
  if (mapping_ != nullptr) device_->node().unmap(mapping_, size_);
  drm_gem_close close{.handle = handle_};
  device_->request(DRM_IOCTL_GEM_CLOSE, &close);
}

void BufferObject::swap(BufferObject& other) noexcept {
  std::swap(device_, other.device_);
  std::swap(handle_, other.handle_);
  std::swap(domain_, other.domain_);
  std::swap(listed_, other.listed_);
  std::swap(size_, other.size_);
  std::swap(mapping_, other.mapping_);
}

std::byte* BufferObject::map() {
  if (mapping_ != nullptr) return mapping_;
  drm_radeon_gem_mmap where{.handle = handle_, .size = size_};
  void* address = nullptr;
  int result = device_->request(DRM_IOCTL_RADEON_GEM_MMAP, &where);
  if (result == 0) result = device_->node().map(where.addr_ptr, size_, &address);
  if (result != 0) throw DrmError("Linux could not map a buffer object", -result);
  return mapping_ = static_cast<std::byte*>(address);
}

BufferObject::Status BufferObject::status() const {
  drm_radeon_gem_busy busy{.handle = handle_};
  const int result = device_->request(DRM_IOCTL_RADEON_GEM_BUSY, &busy);
  if (result != 0 && result != -EBUSY) {
    throw DrmError("Linux could not tell whether the GPU is busy", -result);
  }
  return {result == -EBUSY, static_cast<Domain>(busy.domain)};
}

void BufferObject::wait_idle() const {
  const int result = device_->lockup_watch().during([this] {
    drm_radeon_gem_wait_idle wait{.handle = handle_};
    int answer = 0;
    do {
      answer = device_->request(DRM_IOCTL_RADEON_GEM_WAIT_IDLE, &wait);
    } while (answer == -EBUSY);  // Linux gives up every 30 seconds
    return answer;
  });
  if (result != 0) throw DrmError("Linux could not wait for the GPU", -result);
}

}  // namespace r600cl::winsys
