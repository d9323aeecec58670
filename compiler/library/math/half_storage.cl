// vload_half and vstore_half. The aligned forms move whole vectors.
#include "compiler/library/math/half_storage.h"

#define LOAD_VECTOR(n, n1, n2, first, second, space)                                   \
  BUILTIN float##n vload_half##n(size_t offset, const space half* p) {                 \
    return half_to_float(vload##n(offset, (const space ushort*)p));                    \
  }                                                                                    \
  BUILTIN float##n vloada_half##n(size_t offset, const space half* p) {                \
    const space ushort##n* vector = (const space ushort##n*)p + offset;                \
    return half_to_float(n == 3 ? vload##n(0, (const space ushort*)vector) : *vector); \
  }

#define LOADS(space)                                             \
  BUILTIN float vload_half(size_t offset, const space half* p) { \
    return half_to_float(((const space ushort*)p)[offset]);      \
  }                                                              \
  FOR_VECTORS(LOAD_VECTOR, space)
LOADS(global)
LOADS(constant)
LOADS(local)
LOADS(private)

// An aligned store of three halves leaves the fourth alone.
#define STORE_VECTOR(n, n1, n2, first, second, space, suffix, rounding)            \
  BUILTIN void vstore_half##n##suffix(float##n v, size_t offset, space half* p) {  \
    vstore##n(float_to_half(v, rounding), offset, (space ushort*)p);               \
  }                                                                                \
  BUILTIN void vstorea_half##n##suffix(float##n v, size_t offset, space half* p) { \
    space ushort##n* vector = (space ushort##n*)p + offset;                        \
    if (n == 3) {                                                                  \
      vstore##n(float_to_half(v, rounding), 0, (space ushort*)vector);             \
    } else {                                                                       \
      *vector = float_to_half(v, rounding);                                        \
    }                                                                              \
  }

#define STORES_INTO(space, suffix, rounding)                                \
  BUILTIN void vstore_half##suffix(float x, size_t offset, space half* p) { \
    ((space ushort*)p)[offset] = float_to_half(x, rounding);                \
  }                                                                         \
  FOR_VECTORS(STORE_VECTOR, space, suffix, rounding)

#define STORES(suffix, rounding)        \
  STORES_INTO(global, suffix, rounding) \
  STORES_INTO(local, suffix, rounding)  \
  STORES_INTO(private, suffix, rounding)
STORES(, kToNearest)
STORES(_rte, kToNearest)
STORES(_rtz, kTowardZero)
STORES(_rtp, kUpward)
STORES(_rtn, kDownward)
