// mul24 and mad24. The result is ours to define when an operand has more than 24 bits, so we spend
// nothing on cutting them down.
#include "compiler/library/intrinsics.h"

__R600_OVERLOAD int mul24(int a, int b) { return __r600_mul_int24(a, b); }
__R600_OVERLOAD uint mul24(uint a, uint b) { return __r600_mul_uint24(a, b); }

#define MAD24(Type, Unsigned)                                        \
  __R600_OVERLOAD Type mad24(Type a, Type b, Type c) {               \
    return as_##Type(as_##Unsigned(mul24(a, b)) + as_##Unsigned(c)); \
  }

#define VECTOR(Type, Unsigned, first, rest)                        \
  __R600_OVERLOAD Type mul24(Type a, Type b) {                     \
    return (Type)(mul24(a.first, b.first), mul24(a.rest, b.rest)); \
  }                                                                \
  MAD24(Type, Unsigned)

#define ALL_WIDTHS(Type)         \
  MAD24(Type, uint)              \
  VECTOR(Type##2, uint2, lo, hi) \
  VECTOR(Type##3, uint3, xy, z)  \
  VECTOR(Type##4, uint4, lo, hi) \
  VECTOR(Type##8, uint8, lo, hi) \
  VECTOR(Type##16, uint16, lo, hi)

ALL_WIDTHS(int)
ALL_WIDTHS(uint)
