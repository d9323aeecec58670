// The live maps of a buffer and its sub-buffers, or of an image.
//
// Device memory is not mapped: a map reads into host memory, and an unmap writes back. All the maps
// of an object share that memory, so overlapping ones see each other's bytes, as they would if it
// were. Thread-safe.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/core/event.h"
#include "runtime/core/host_memory.h"
#include "runtime/core/region.h"

namespace r600cl::runtime {

class Memory;

struct Mapping {
  const Memory* owner = nullptr;
  void* pointer = nullptr;
  Box box;  // in the contents
  bool writable = false;
  HostMemory mirror;  // null where the application supplied the memory
  Ref<Event> mapped;
};

// A list, so that a mapping can be put in place without allocating.
using MappingList = std::list<Mapping>;

class Mappings {
 public:
  // With `keep_mirror`, the object maps to one address all its life.
  explicit Mappings(bool keep_mirror) : keep_mirror_(keep_mirror) {}

  // Host memory for the whole object, which lasts while a mapping or a command holds it.
  HostMemory mirror(size_t bytes);

  // The parts of a box that a new map must read: all but what the application may be writing
  // through another. Adds the events of those others to `waits`.
  std::vector<Box> unmapped_parts(const Box& box, WaitList& waits) const;

  void add(MappingList& mappings) noexcept;

  struct Unmapped {
    MappingList removed;            // one, or none if the pointer is not mapped
    std::vector<Mapping> to_write;  // back to the device
  };
  Unmapped remove(const Memory& owner, const void* pointer);
  void remove_all(const Memory& owner) noexcept;

  size_t count(const Memory& owner) const;

 private:
  mutable std::mutex mutex_;
  MappingList live_;
  bool keep_mirror_;
  HostMemory kept_mirror_;
  std::weak_ptr<std::byte> mirror_;
};

}  // namespace r600cl::runtime
