// The 32-bit atomics, under OpenCL 1.1's names and those of the older extensions.
#include "compiler/library/intrinsics.h"

// Clang 19 takes SPIR for a target without atomics, though it emits them all the same.
#pragma clang diagnostic ignored "-Watomic-alignment"

#define BINARY(name, builtin, space, Type)                        \
  __R600_OVERLOAD Type name(volatile space Type* p, Type value) { \
    return builtin(p, value, __ATOMIC_RELAXED);                   \
  }

// The hardware's own increment and decrement wrap at a bound, so these add and subtract.
#define STEP(name, builtin, space, Type) \
  __R600_OVERLOAD Type name(volatile space Type* p) { return builtin(p, 1, __ATOMIC_RELAXED); }

#define ATOMICS(prefix, space, Type)                                                             \
  BINARY(prefix##add, __atomic_fetch_add, space, Type)                                           \
  BINARY(prefix##sub, __atomic_fetch_sub, space, Type)                                           \
  BINARY(prefix##xchg, __atomic_exchange_n, space, Type)                                         \
  BINARY(prefix##min, __atomic_fetch_min, space, Type)                                           \
  BINARY(prefix##max, __atomic_fetch_max, space, Type)                                           \
  BINARY(prefix##and, __atomic_fetch_and, space, Type)                                           \
  BINARY(prefix## or, __atomic_fetch_or, space, Type)                                            \
  BINARY(prefix## xor, __atomic_fetch_xor, space, Type)                                          \
  STEP(prefix##inc, __atomic_fetch_add, space, Type)                                             \
  STEP(prefix##dec, __atomic_fetch_sub, space, Type)                                             \
  __R600_OVERLOAD Type prefix##cmpxchg(volatile space Type* p, Type expected, Type value) {      \
    __atomic_compare_exchange_n(p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return expected;                                                                             \
  }

#define ALL_ATOMICS(space)                                                  \
  ATOMICS(atomic_, space, int)                                              \
  ATOMICS(atomic_, space, uint)                                             \
  ATOMICS(atom_, space, int)                                                \
  ATOMICS(atom_, space, uint)                                               \
  __R600_OVERLOAD float atomic_xchg(volatile space float* p, float value) { \
    return as_float(atomic_xchg((volatile space uint*)p, as_uint(value)));  \
  }

ALL_ATOMICS(global)
ALL_ATOMICS(local)
