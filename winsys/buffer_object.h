#pragma once

#include <cstddef>

#include "winsys/device.h"

namespace r600cl::winsys {

enum class Placement : u8 {
  Vram,              // never mapped; Linux falls back to GTT when VRAM is full
  VramOrGtt,         // created as the above, but a submission leaves it in either
  Gtt,               // cached by the CPU and snooped: for staging, read-back and fences
  GttWriteCombined,  // not snooped, so faster for the GPU; the CPU should only write it
};

// A GEM object, of undefined content at first. The device must outlive it. It may be destroyed
// while busy, as Linux keeps the storage until the work has ended. Calls throw DrmError.
class BufferObject {
 public:
  BufferObject() = default;
  BufferObject(const Device& device, u64 bytes, Placement placement);
  BufferObject(BufferObject&& other) noexcept;
  BufferObject& operator=(BufferObject&& other) noexcept;
  ~BufferObject();

  explicit operator bool() const { return device_ != nullptr; }
  u32 handle() const { return handle_; }
  u64 size() const { return size_; }         // whole pages
  Domain domain() const { return domain_; }  // the preferred one
  Domain current_domain() const { return status().domain; }

  // Maps the object at the first call, which must not race with another. Access through the
  // mapping does not wait for the GPU.
  std::byte* map();
  std::byte* mapping() const { return mapping_; }  // null before map()

  // Only a wait lets Linux recover from a hang, so do not poll for ever.
  bool is_busy() const { return status().is_busy; }

  // Blocks until all submissions that list the object have ended, or were killed by a reset.
  void wait_idle() const;

  Relocation relocation(bool written) const {
    return {.handle = handle_, .read_domains = listed_, .write_domain = written ? listed_ : 0};
  }
  Relocation relocation_in(Domain domain) const {
    return {.handle = handle_, .read_domains = static_cast<u32>(domain)};
  }

 private:
  struct Status {
    bool is_busy;
    Domain domain;
  };

  Status status() const;
  void swap(BufferObject& other) noexcept;

  const Device* device_ = nullptr;
  u32 handle_ = 0;
  Domain domain_ = Domain::Gtt;
  u32 listed_ = 0;  // the domains that a submission may find it in
  u64 size_ = 0;
  std::byte* mapping_ = nullptr;
};

}  // namespace r600cl::winsys
