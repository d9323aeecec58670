// The entrance to the kernel's parser. Only one thread may be inside it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct LinuxCard {
  unsigned family;  // counted from CEDAR
  uint32_t tiling_config;
  // Not uint64_t, which the kernel's sources define in their own way.
  size_t (*object_bytes)(const void* objects, uint32_t handle);  // zero for an unknown handle
  const void* objects;
};

// What the kernel would log goes to standard error. Tells whether it accepts the argument of a
// RADEON_CS request and logs nothing.
bool linux_accepts(const struct LinuxCard* card, void* request);

#ifdef __cplusplus
}
#endif
