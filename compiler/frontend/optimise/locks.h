// Gives locks that are built from atomics the ordering that their authors expect:
//
//   while (atomic_cmpxchg(lock, 0, 1) != 0) {}
//   *total += x;
//   atomic_xchg(lock, 0);
//
// OpenCL's atomics order nothing else. So LLVM could move the load of `total` above the loop, and
// the GPU could let the release overtake the store.
#pragma once

#include "compiler/frontend/kernel.h"

namespace r600cl::frontend {

// Finds busy waits: cycles that end on what an atomic or a volatile load reads, from memory that
// the kernel also writes elsewhere. Puts a fence with kPollFence after each such read, and a plain
// one before each write to that memory, and makes both atomic. Tells whether there were any.
bool fence_busy_waits(Kernel& kernel);

}  // namespace r600cl::frontend
