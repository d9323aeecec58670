// The work-item functions. They read the LaunchHeader (compiler/abi/abi.h), through which a
// launch that was split into dispatches looks whole.
#include "compiler/library/intrinsics.h"

// A field of the LaunchHeader, in dimension d.
#define OF_DIMENSION(d, field) __r600_parameter(LAUNCH_DIMENSION_BYTES*(d) + LAUNCH_##field)
#define OF_ARRAY(d, field) __r600_parameter(LAUNCH_##field + 4 * (d))

// The intrinsics want a constant dimension, which a program need not give.
#define BY_DIMENSION(name, beyond, value)       \
  __R600_OVERLOAD size_t name(uint dimension) { \
    enum { X, Y, Z };                           \
    if (dimension == X) return value(X);        \
    if (dimension == Y) return value(Y);        \
    if (dimension == Z) return value(Z);        \
    return beyond;                              \
  }

#define READ_LOCAL_SIZE(d) OF_DIMENSION(d, LOCAL_SIZE)
#define READ_GROUP_COUNT(d) OF_DIMENSION(d, WORK_GROUP_COUNT)
#define READ_GLOBAL_SIZE(d) OF_ARRAY(d, GLOBAL_SIZE)
#define READ_GLOBAL_OFFSET(d) OF_ARRAY(d, GLOBAL_OFFSET)
#define GROUP_ID(d) (OF_DIMENSION(d, FIRST_WORK_GROUP) + __r600_group_id(d))
#define GLOBAL_ID(d) \
  (__r600_group_id(d) * READ_LOCAL_SIZE(d) + __r600_local_id(d) + OF_DIMENSION(d, FIRST_GLOBAL_ID))

BY_DIMENSION(get_local_size, 1, READ_LOCAL_SIZE)
BY_DIMENSION(get_num_groups, 1, READ_GROUP_COUNT)
BY_DIMENSION(get_global_size, 1, READ_GLOBAL_SIZE)
BY_DIMENSION(get_global_offset, 0, READ_GLOBAL_OFFSET)
BY_DIMENSION(get_local_id, 0, __r600_local_id)
BY_DIMENSION(get_group_id, 0, GROUP_ID)
BY_DIMENSION(get_global_id, 0, GLOBAL_ID)

__R600_OVERLOAD uint get_work_dim(void) { return __r600_parameter(LAUNCH_WORK_DIM); }
