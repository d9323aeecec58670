// Compare-and-exchange in global memory is reported never to write on PALM. A lock would then
// exclude nobody, and the usual loop for a float sum would drop its terms. So it is tried on the
// card before a kernel relies on it.
#pragma once

#include <memory>

#include "compiler/abi/program.h"
#include "runtime/gpu/gpu.h"

namespace r600cl::runtime {

// Whether the kernel has that instruction, and is for a chip on which it is in doubt.
bool has_doubtful_compare_exchange(const compiler::Kernel& kernel, hw::Family family);

// The first call for a GPU runs a kernel of one work-item, and waits for it. Throws GpuError if
// that launch fails, and then tries again at the next call.
bool compare_exchange_works(const std::shared_ptr<const Gpu>& gpu);

}  // namespace r600cl::runtime
