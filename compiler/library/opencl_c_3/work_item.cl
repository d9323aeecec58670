// The work-item functions, barriers and fences that came after OpenCL C 1.2. Work-groups are
// uniform, and a fence serves every scope.
#include "compiler/library/intrinsics.h"

#define MEMORY_FLAGS (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

__R600_OVERLOAD size_t get_enqueued_local_size(uint dimension) { return get_local_size(dimension); }

__R600_OVERLOAD size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

static size_t from_offset(uint d) { return get_global_id(d) - get_global_offset(d); }

__R600_OVERLOAD size_t get_global_linear_id(void) {
  return (from_offset(2) * get_global_size(1) + from_offset(1)) * get_global_size(0) +
         from_offset(0);
}

__R600_OVERLOAD void work_group_barrier(cl_mem_fence_flags flags) {
  __r600_barrier(flags & MEMORY_FLAGS);
}
__R600_OVERLOAD void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  (void)scope;
  work_group_barrier(flags);
}

__R600_OVERLOAD void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                            memory_scope scope) {
  (void)scope;
  if (order != memory_order_relaxed) __r600_fence(flags & MEMORY_FLAGS);
}
