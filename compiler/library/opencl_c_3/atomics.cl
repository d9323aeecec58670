// The atomics of C11, as far as OpenCL C 3.0 requires them: with an explicit order and scope. They
// are those of 1.1, between fences if the order is more than relaxed. Those serve every scope.
#include "compiler/library/intrinsics.h"

#pragma clang diagnostic ignored "-Wunused-parameter"

static void fence(memory_order order) {
  if (order != memory_order_relaxed) __r600_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

#define ORDERED(T, expression) \
  fence(order);                \
  const T old = expression;    \
  fence(order);                \
  return old;

#define MODIFY(name, operation, space, T, Operand)                                        \
  __R600_OVERLOAD T atomic_##name##_explicit(volatile space atomic_##T* p, Operand value, \
                                             memory_order order, memory_scope scope) {    \
    ORDERED(T, atomic_##operation((volatile space T*)p, (T)value))                        \
  }

#define COMPARE_EXCHANGE(strength, space, T, expected_space)                                 \
  __R600_OVERLOAD bool atomic_compare_exchange_##strength##_explicit(                        \
      volatile space atomic_##T* p, expected_space T* expected, T value, memory_order order, \
      memory_order on_failure, memory_scope scope) {                                         \
    const uint wanted = as_uint(*expected);                                                  \
    fence(order);                                                                            \
    const uint old = atomic_cmpxchg((volatile space uint*)p, wanted, as_uint(value));        \
    fence(order);                                                                            \
    if (old != wanted) *expected = as_##T(old);                                              \
    return old == wanted;                                                                    \
  }
#define COMPARE_EXCHANGES(strength, space, T)  \
  COMPARE_EXCHANGE(strength, space, T, global) \
  COMPARE_EXCHANGE(strength, space, T, local)  \
  COMPARE_EXCHANGE(strength, space, T, private)

#define ANY_TYPE(space, T)                                                                    \
  __R600_OVERLOAD void atomic_init(volatile space atomic_##T* p, T value) {                   \
    *(volatile space T*)p = value;                                                            \
  }                                                                                           \
  __R600_OVERLOAD T atomic_load_explicit(volatile space atomic_##T* p, memory_order order,    \
                                         memory_scope scope){ORDERED(                         \
      T, as_##T(atomic_or((volatile space uint*)p, 0u)))} MODIFY(exchange, xchg, space, T, T) \
      __R600_OVERLOAD void atomic_store_explicit(volatile space atomic_##T* p, T value,       \
                                                 memory_order order, memory_scope scope) {    \
    atomic_exchange_explicit(p, value, order, scope);                                         \
  }                                                                                           \
  COMPARE_EXCHANGES(strong, space, T)                                                         \
  COMPARE_EXCHANGES(weak, space, T)

#define INTEGER(space, T)             \
  ANY_TYPE(space, T)                  \
  MODIFY(fetch_add, add, space, T, T) \
  MODIFY(fetch_sub, sub, space, T, T) \
  MODIFY(fetch_and, and, space, T, T) \
  MODIFY(fetch_or, or, space, T, T)   \
  MODIFY(fetch_xor, xor, space, T, T) \
  MODIFY(fetch_min, min, space, T, T) \
  MODIFY(fetch_max, max, space, T, T)

// An atomic_uintptr_t is an atomic_uint, to which a ptrdiff_t may be added.
#define ALL_ATOMICS(space)                                                                         \
  INTEGER(space, int)                                                                              \
  INTEGER(space, uint)                                                                             \
  ANY_TYPE(space, float)                                                                           \
  MODIFY(fetch_add, add, space, uint, ptrdiff_t)                                                   \
  MODIFY(fetch_sub, sub, space, uint, ptrdiff_t)                                                   \
  __R600_OVERLOAD bool atomic_flag_test_and_set_explicit(volatile space atomic_flag* flag,         \
                                                         memory_order order, memory_scope scope) { \
    return atomic_exchange_explicit(flag, 1, order, scope) != 0;                                   \
  }                                                                                                \
  __R600_OVERLOAD void atomic_flag_clear_explicit(volatile space atomic_flag* flag,                \
                                                  memory_order order, memory_scope scope) {        \
    atomic_store_explicit(flag, 0, order, scope);                                                  \
  }

ALL_ATOMICS(global)
ALL_ATOMICS(local)
