#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "compiler/abi/abi.h"
#include "runtime/api/enqueue.h"
#include "runtime/api/entry.h"
#include "runtime/core/kernel.h"
#include "runtime/gpu/compare_exchange.h"

namespace r600cl::runtime {
namespace {

// size_t has 32 bits on the device.
constexpr u64 kLargestSize = std::numeric_limits<u32>::max();

LaunchRange checked_range(cl_uint dimensions, const size_t* offset, const size_t* global) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "a launch has 1, 2 or 3 dimensions");
  LaunchRange range{.dimensions = dimensions};
  for (cl_uint i = 0; i < dimensions; ++i) {
    const size_t size = global != nullptr ? global[i] : 0;
    require(size <= kLargestSize, CL_INVALID_GLOBAL_WORK_SIZE,
            "a global size has more than 32 bits");
    range.global[i] = size;
    if (offset == nullptr) continue;
    require(fits_within(offset[i], size, kLargestSize), CL_INVALID_GLOBAL_OFFSET,
            "a global offset and size add up to more than 32 bits");
    range.offset[i] = offset[i];
  }
  return range;
}

// Zeros if the engine is to choose.
std::array<u32, 3> checked_local_size(const compiler::Kernel& kernel, const LaunchRange& range,
                                      const size_t* local) {
  std::array<u32, 3> work_group = kernel.required_work_group_size;
  if (local != nullptr) {
    work_group = {1, 1, 1};
    for (cl_uint i = 0; i < range.dimensions; ++i) {
      require(local[i] <= compiler::kMaxWorkGroupSize, CL_INVALID_WORK_ITEM_SIZE,
              "a local size is more than CL_DEVICE_MAX_WORK_ITEM_SIZES");
      require(local[i] != 0, CL_INVALID_WORK_GROUP_SIZE, "a local size is zero");
      work_group[i] = local[i];
    }
  }
  for (size_t i = 0; i < work_group.size(); ++i) {
    require(work_group[i] == 0 || range.global[i] % work_group[i] == 0, CL_INVALID_WORK_GROUP_SIZE,
            "a local size does not divide the global size");
  }
  if (const auto [x, y, z] = kernel.required_work_group_size;
      x != 0 && work_group != kernel.required_work_group_size) {
    throw Error(
        CL_INVALID_WORK_GROUP_SIZE,
        fmt::format("kernel {} requires a local size of {} x {} x {}", kernel.name, x, y, z));
  }
  if (const u32 items = work_group[0] * work_group[1] * work_group[2];
      items > kernel.max_work_group_size()) {
    throw Error(CL_INVALID_WORK_GROUP_SIZE,
                fmt::format("kernel {} can have {} work-items in a work-group, not {}", kernel.name,
                            kernel.max_work_group_size(), items));
  }
  return work_group;
}

void launch(Queue& queue, cl_command_type type, const Kernel& kernel, LaunchRange range,
            const size_t* local, const Ordering& ordering) {
  const compiler::Kernel* compiled = kernel.compiled_for(queue.device_index());
  require(compiled != nullptr, CL_INVALID_PROGRAM_EXECUTABLE,
          "the kernel's program is not built for the queue's device");
  if (std::ranges::count(range.global, 0) != 0) {
    enqueue(queue, type, {}, ordering);  // with nothing to run, it is a marker
    return;
  }
  range.local = checked_local_size(*compiled, range, local);
  Command command = kernel.launch(queue, range);

  const u64 needed = kernel.local_bytes(queue.device_index());
  if (const u64 available = queue.device().chip().local_bytes(); needed > available) {
    throw Error(CL_OUT_OF_RESOURCES,
                fmt::format("kernel {} needs {} bytes of local memory, and the device has {}",
                            kernel.name(), needed, available));
  }
  if (kernel.has_doubtful_compare_exchange(queue.device_index()) &&
      !compare_exchange_works(queue.device().open())) {
    throw Error(CL_OUT_OF_RESOURCES, fmt::format("kernel {} uses atomic_cmpxchg on global memory, "
                                                 "which was tried on this GPU and does not work",
                                                 kernel.name()));
  }
  enqueue(queue, type, std::move(command), ordering);
}

}  // namespace

extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue handle, cl_kernel kernel_handle, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto kernel = checked_beside<Kernel>(queue, kernel_handle);
    launch(queue, CL_COMMAND_NDRANGE_KERNEL, *kernel, checked_range(dimensions, offset, global),
           local, {wait_count, waits, event});
  });
}

cl_int clEnqueueTask(cl_command_queue handle, cl_kernel kernel, cl_uint wait_count,
                     const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const size_t one = 1;
    launch(queue, CL_COMMAND_TASK, *checked_beside<Kernel>(queue, kernel), {}, &one,
           {wait_count, waits, event});
  });
}

cl_int clEnqueueNativeKernel(cl_command_queue handle, void(CL_CALLBACK*)(void*), void*, size_t,
                             cl_uint, const cl_mem*, const void**, cl_uint, const cl_event*,
                             cl_event*) {
  return with<Queue>(
      handle, [](Queue&) { fail(CL_INVALID_OPERATION, "a GPU cannot run functions of the host"); });
}

}  // extern "C"

}  // namespace r600cl::runtime
