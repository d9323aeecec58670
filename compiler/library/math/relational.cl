// The relational functions. As with the operators, true is 1 for a scalar and -1 in a vector.
#include "compiler/library/math/floats.h"

#define FLOAT_TESTS(n, unused)                                                                    \
  BUILTIN int##n isequal(float##n x, float##n y) { return x == y; }                               \
  BUILTIN int##n isnotequal(float##n x, float##n y) { return x != y; }                            \
  BUILTIN int##n isgreater(float##n x, float##n y) { return x > y; }                              \
  BUILTIN int##n isgreaterequal(float##n x, float##n y) { return x >= y; }                        \
  BUILTIN int##n isless(float##n x, float##n y) { return x < y; }                                 \
  BUILTIN int##n islessequal(float##n x, float##n y) { return x <= y; }                           \
  BUILTIN int##n islessgreater(float##n x, float##n y) { return x < y || x > y; }                 \
  BUILTIN int##n isordered(float##n x, float##n y) { return x == x && y == y; }                   \
  BUILTIN int##n isunordered(float##n x, float##n y) { return x != x || y != y; }                 \
  BUILTIN int##n isnan(float##n x) { return x != x; }                                             \
  BUILTIN int##n isinf(float##n x) { return __builtin_elementwise_abs(x) == INFINITY; }           \
  BUILTIN int##n isfinite(float##n x) { return __builtin_elementwise_abs(x) < INFINITY; }         \
  BUILTIN int##n isnormal(float##n x) {                                                           \
    return (as_uint##n(x) & EXPONENT_BITS) - as_uint(FLT_MIN) < EXPONENT_BITS - as_uint(FLT_MIN); \
  }                                                                                               \
  BUILTIN int##n signbit(float##n x) { return as_int##n(x) < 0; }
FOR_WIDTHS(FLOAT_TESTS, )

#define VECTOR_SIGNS(n, n1, n2, first, second, T)                \
  BUILTIN int any(T##n x) { return __builtin_reduce_or(x) < 0; } \
  BUILTIN int all(T##n x) { return __builtin_reduce_and(x) < 0; }

#define SIGNS(T)                         \
  BUILTIN int any(T x) { return x < 0; } \
  BUILTIN int all(T x) { return x < 0; } \
  FOR_VECTORS(VECTOR_SIGNS, T)
SIGNS(char)
SIGNS(short)
SIGNS(int)
SIGNS(long)

// Like select, ?: tests a scalar for zero and a vector's components for their top bits.
#define SELECT(n, T, Signed)                                                              \
  BUILTIN T##n select(T##n a, T##n b, Signed##n c) { return c ? b : a; }                  \
  BUILTIN T##n select(T##n a, T##n b, u##Signed##n c) { return c ? b : a; }               \
  BUILTIN T##n bitselect(T##n a, T##n b, T##n c) {                                        \
    const Signed##n differences = as_##Signed##n(a) ^ as_##Signed##n(b);                  \
    return as_##T##n((Signed##n)(as_##Signed##n(a) ^ (differences & as_##Signed##n(c)))); \
  }
FOR_WIDTHS(SELECT, char, char)
FOR_WIDTHS(SELECT, uchar, char)
FOR_WIDTHS(SELECT, short, short)
FOR_WIDTHS(SELECT, ushort, short)
FOR_WIDTHS(SELECT, int, int)
FOR_WIDTHS(SELECT, uint, int)
FOR_WIDTHS(SELECT, long, long)
FOR_WIDTHS(SELECT, ulong, long)
FOR_WIDTHS(SELECT, float, int)
