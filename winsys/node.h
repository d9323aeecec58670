// One open radeon render node, as the system calls present it. Behind it is Linux or the
// simulator, and tests wrap it to inject faults.
#pragma once

#include "support/types.h"

namespace r600cl::winsys {

// Any thread may call at any time.
class Node {
 public:
  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  // A DRM_IOCTL_* request. Gives 0 or -errno, EINTR and EAGAIN included.
  virtual int ioctl(unsigned long request, void* argument) noexcept = 0;

  // Maps `bytes` at an offset that GEM_MMAP gave, shared and writable. Gives 0 or -errno.
  virtual int map(u64 offset, size_t bytes, void** address) noexcept = 0;
  virtual void unmap(void* address, size_t bytes) noexcept = 0;
};

}  // namespace r600cl::winsys
