// The integer functions in which libclc is slow or wrong. The rest are LLVM's own operations, which
// the back end maps to the hardware's instructions.
#include "compiler/library/math/widths.h"

#define DEFINE_DISTANCE(n, n1, n2, first, second, Unsigned, T)                      \
  BUILTIN Unsigned##n abs_diff(T##n a, T##n b) {                                    \
    return (Unsigned##n)(abs_diff(a.first, b.first), abs_diff(a.second, b.second)); \
  }

// A narrow sum cannot overflow an int.
#define FOR_ANY_SIZE(T, Unsigned)                                                           \
  BUILTIN Unsigned abs_diff(T a, T b) { return (Unsigned)max(a, b) - (Unsigned)min(a, b); } \
  BUILTIN T hadd(T a, T b) {                                                                \
    return sizeof(T) < sizeof(int) ? (a + b) >> 1 : (a & b) + ((a ^ b) >> 1);               \
  }                                                                                         \
  BUILTIN T rhadd(T a, T b) {                                                               \
    return sizeof(T) < sizeof(int) ? (a + b + 1) >> 1 : (a | b) - ((a ^ b) >> 1);           \
  }                                                                                         \
  FOR_VECTORS(DEFINE_DISTANCE, Unsigned, T)                                                 \
  FOR_VECTORS(DEFINE_BINARY, T, hadd, T)                                                    \
  FOR_VECTORS(DEFINE_BINARY, T, rhadd, T)
FOR_ANY_SIZE(char, uchar)
FOR_ANY_SIZE(uchar, uchar)
FOR_ANY_SIZE(short, ushort)
FOR_ANY_SIZE(ushort, ushort)
FOR_ANY_SIZE(int, uint)
FOR_ANY_SIZE(uint, uint)
FOR_ANY_SIZE(long, ulong)
FOR_ANY_SIZE(ulong, ulong)

// `long long` has 128 bits. libclc's versions for int overflow a signed number, which LLVM may
// take to be impossible.
#define PRODUCTS(T, Twice, least, most)                                      \
  BUILTIN T mul_hi(T a, T b) { return (Twice)a * b >> 8 * sizeof(T); }       \
  BUILTIN T mad_hi(T a, T b, T c) { return (ulong)mul_hi(a, b) + (ulong)c; } \
  BUILTIN T mad_sat(T a, T b, T c) {                                         \
    const Twice sum = (Twice)a * b + c;                                      \
    return sum == (T)sum ? (T)sum : sum > 0 ? most : least;                  \
  }                                                                          \
  FOR_VECTORS(DEFINE_BINARY, T, mul_hi, T)                                   \
  FOR_VECTORS(DEFINE_TERNARY, T, mad_hi)                                     \
  FOR_VECTORS(DEFINE_TERNARY, T, mad_sat)
PRODUCTS(int, long, INT_MIN, INT_MAX)
PRODUCTS(long, long long, LONG_MIN, LONG_MAX)
PRODUCTS(ulong, unsigned long long, 0, ULONG_MAX)
