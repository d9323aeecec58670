#include "runtime/core/mappings.h"

#include <algorithm>

namespace r600cl::runtime {
namespace {

// A map that failed never had the object's bytes.
bool may_hold_writes(const Mapping& mapping) {
  return mapping.writable && !mapping.mapped->failed();
}

}  // namespace

HostMemory Mappings::mirror(size_t bytes) {
  const std::lock_guard lock(mutex_);
  HostMemory memory = mirror_.lock();
  if (!memory) mirror_ = memory = allocate_host_memory(bytes);
  if (keep_mirror_) kept_mirror_ = memory;
  return memory;
}

std::vector<Box> Mappings::unmapped_parts(const Box& box, WaitList& waits) const {
  const std::lock_guard lock(mutex_);
  std::vector<Box> parts{box};
  for (const Mapping& other : live_) {
    if (!may_hold_writes(other) || !intersect(box, other.box)) continue;
    parts = subtract(parts, other.box);
    waits.push_back(other.mapped);
  }
  return parts;
}

void Mappings::add(MappingList& mappings) noexcept {
  const std::lock_guard lock(mutex_);
  live_.splice(live_.end(), mappings);
}

// Maps that start at one byte have one pointer, so an unmap cannot say which it means. It therefore
// writes back for them all, and removes the one that allows least.
Mappings::Unmapped Mappings::remove(const Memory& owner, const void* pointer) {
  const auto allows = [](const Mapping& mapping) {
    return std::pair(mapping.writable, mapping.box.extent().bytes());
  };
  Unmapped unmapped;
  const std::lock_guard lock(mutex_);
  auto least = live_.end();
  for (auto mapping = live_.begin(); mapping != live_.end(); ++mapping) {
    if (mapping->owner != &owner || mapping->pointer != pointer) continue;
    if (may_hold_writes(*mapping) && std::ranges::find(unmapped.to_write, mapping->box,
                                                       &Mapping::box) == unmapped.to_write.end()) {
      unmapped.to_write.push_back(*mapping);
    }
    if (least == live_.end() || allows(*mapping) < allows(*least)) least = mapping;
  }
  if (least != live_.end()) unmapped.removed.splice(unmapped.removed.end(), live_, least);
  return unmapped;
}

void Mappings::remove_all(const Memory& owner) noexcept {
  const std::lock_guard lock(mutex_);
  live_.remove_if([&](const Mapping& mapping) { return mapping.owner == &owner; });
}

size_t Mappings::count(const Memory& owner) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::count(live_, &owner, &Mapping::owner);
}

}  // namespace r600cl::runtime
