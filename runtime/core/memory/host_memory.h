#pragma once

#include <cstddef>
#include <memory>
#include <new>

#include "compiler/abi/abi.h"

namespace r600cl::runtime {

// Shared, as the commands that read or write it may outlive the object that it belongs to.
using HostMemory = std::shared_ptr<std::byte>;

// Aligned as device memory is, and untouched, so that only the pages in use become resident.
inline HostMemory allocate_host_memory(size_t bytes) {
  static constexpr std::align_val_t kAlignment{compiler::kBufferAlignment};
  return {static_cast<std::byte*>(::operator new(bytes, kAlignment)),
          [](std::byte* memory) { ::operator delete(memory, kAlignment); }};
}

}  // namespace r600cl::runtime
