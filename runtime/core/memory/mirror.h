// The host memory that a buffer or image is mapped into. It has an address for every byte of the
// object, but only the pages that somebody holds take memory. Thread-safe.
#pragma once

#include <memory>
#include <mutex>

#include "runtime/core/memory/box_tree.h"
#include "runtime/core/memory/host_memory.h"

namespace r600cl::runtime {

class Mirror : public std::enable_shared_from_this<Mirror> {
 public:
  explicit Mirror(size_t bytes) : memory_(allocate_host_memory(bytes)), bytes_(bytes) {}

  // Points to the mirror's first byte, and keeps the contents of `range` while it lasts.
  HostMemory hold(const ByteRange& range);

 private:
  class Lease;

  void give_back(const Box& pages) const;

  HostMemory memory_;
  size_t bytes_;
  std::mutex mutex_;
  BoxTree leases_;  // by address, in whole pages
};

}  // namespace r600cl::runtime
