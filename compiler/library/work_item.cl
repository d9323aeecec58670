// The work-item functions. They read the LaunchHeader (compiler/binary/abi.h), through which a
// launch that was split into dispatches looks whole.
#include "compiler/library/intrinsics.h"

// Byte offsets in the LaunchHeader, of dimension d.
#define LOCAL_SIZE(d) (16 * (d))
#define FIRST_GLOBAL_ID(d) (16 * (d) + 4)
#define FIRST_GROUP(d) (16 * (d) + 8)
#define GROUP_COUNT(d) (16 * (d) + 12)
#define GLOBAL_SIZE(d) (48 + 4 * (d))
#define WORK_DIM 60
#define GLOBAL_OFFSET(d) (64 + 4 * (d))

// The intrinsics want a constant dimension, which a program need not give.
#define BY_DIMENSION(name, beyond, value)       \
  __R600_OVERLOAD size_t name(uint dimension) { \
    enum { X, Y, Z };                           \
    if (dimension == X) return value(X);        \
    if (dimension == Y) return value(Y);        \
    if (dimension == Z) return value(Z);        \
    return beyond;                              \
  }

#define READ_LOCAL_SIZE(d) __r600_parameter(LOCAL_SIZE(d))
#define READ_GROUP_COUNT(d) __r600_parameter(GROUP_COUNT(d))
#define READ_GLOBAL_SIZE(d) __r600_parameter(GLOBAL_SIZE(d))
#define READ_GLOBAL_OFFSET(d) __r600_parameter(GLOBAL_OFFSET(d))
#define GROUP_ID(d) (__r600_parameter(FIRST_GROUP(d)) + __r600_group_id(d))
#define GLOBAL_ID(d)                                              \
  (__r600_group_id(d) * READ_LOCAL_SIZE(d) + __r600_local_id(d) + \
   __r600_parameter(FIRST_GLOBAL_ID(d)))

BY_DIMENSION(get_local_size, 1, READ_LOCAL_SIZE)
BY_DIMENSION(get_num_groups, 1, READ_GROUP_COUNT)
BY_DIMENSION(get_global_size, 1, READ_GLOBAL_SIZE)
BY_DIMENSION(get_global_offset, 0, READ_GLOBAL_OFFSET)
BY_DIMENSION(get_local_id, 0, __r600_local_id)
BY_DIMENSION(get_group_id, 0, GROUP_ID)
BY_DIMENSION(get_global_id, 0, GLOBAL_ID)

__R600_OVERLOAD uint get_work_dim(void) { return __r600_parameter(WORK_DIM); }
