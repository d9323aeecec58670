// Taking floats apart, rounding them to whole numbers, and choosing between them.
#include "compiler/library/math/floats.h"

HELPER bool is_normal(float x) { return biased_exponent(x) - 1 < 254; }
HELPER int exponent_of(float x) { return (int)biased_exponent(x) - 127; }

BUILTIN float ldexp(float x, int n) {
  const int exponent = clamp((int)biased_exponent(x) + min(n, 255), 0, 255);
  return is_normal(x) ? with_biased_exponent(x, 127) * as_float(exponent << 23) : special_value(x);
}
FOR_VECTORS(DEFINE_BINARY, float, ldexp, int)
FOR_VECTORS(WITH_SCALAR, ldexp, int)

BUILTIN float frexp(float x, private int* exponent) {
  *exponent = is_normal(x) ? exponent_of(x) + 1 : 0;
  return is_normal(x) ? with_biased_exponent(x, 126) : special_value(x);
}
SECOND_RESULT_FORMS(frexp, int)

BUILTIN int ilogb(float x) {
  return is_normal(x) ? exponent_of(x) : biased_exponent(x) == 0 ? FP_ILOGB0 : INT_MAX;
}
FOR_VECTORS(DEFINE_UNARY, int, ilogb, float)

UNARY(logb, is_normal(x) ? (float)exponent_of(x) : __r600_log2(magnitude(x)))

UNARY(fabs, magnitude(x))
BINARY(copysign, __builtin_copysignf(x, y))

BUILTIN float nan(uint code) { return as_float(code | 0x7FC00000); }
FOR_VECTORS(DEFINE_UNARY, float, nan, uint)

// On the bits, as the hardware would take denormals for zeros.
HELPER float next_float(uint from, uint to) {
  const uint size = from & ~SIGN_BIT;
  if (from == to || ((from | to) & ~SIGN_BIT) == 0) return as_float(to);
  const bool grows = (from ^ to) < SIGN_BIT && to > from;
  return as_float(size == 0 ? (to & SIGN_BIT) | 1 : grows ? from + 1 : from - 1);
}
BINARY(nextafter, __builtin_isunordered(x, y) ? x + y : next_float(as_uint(x), as_uint(y)))

UNARY(floor, __builtin_floorf(x))
UNARY(ceil, __builtin_ceilf(x))
UNARY(trunc, __builtin_truncf(x))
UNARY(rint, nearest_whole(x))
UNARY(round, trunc(x) + copysign(magnitude(x - trunc(x)) >= 0.5f ? 1.0f : 0.0f, x))

BUILTIN float modf(float x, private float* whole) {
  *whole = trunc(x);
  return copysign(magnitude(x) == INFINITY ? 0.0f : x - *whole, x);
}
SECOND_RESULT_FORMS(modf, float)

// The rest of a tiny negative number would round up to 1.
BUILTIN float fract(float x, private float* whole) {
  *whole = __builtin_floorf(x);
  const float rest = at_most(x - *whole, 0x1.fffffep-1f);
  return magnitude(x) == INFINITY || x == 0 ? as_float(as_uint(x) & SIGN_BIT) : rest;
}
SECOND_RESULT_FORMS(fract, float)

HELPER float by_magnitude(float x, float y, float if_x_larger, float if_y_larger, float if_equal) {
  return magnitude(x) > magnitude(y)   ? if_x_larger
         : magnitude(y) > magnitude(x) ? if_y_larger
                                       : if_equal;
}

// The hardware compares denormals as zeros, and so may pass on the wrong one unless it is flushed.
HELPER float flushed(float x) { return __builtin_canonicalizef(x); }
BINARY(maxmag, flushed(by_magnitude(x, y, x, y, greater(x, y))))
BINARY(minmag, flushed(by_magnitude(x, y, y, x, lesser(x, y))))
BINARY(fmax, flushed(greater(x, y)))
BINARY(fmin, flushed(lesser(x, y)))
FOR_VECTORS(WITH_SCALAR, fmax, float)
FOR_VECTORS(WITH_SCALAR, fmin, float)

BINARY(fdim, x <= y ? 0.0f : x - y)
