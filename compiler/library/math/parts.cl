// Taking floats apart, and choosing between them. libclc's versions spend most of their time on
// denormals, or branch.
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
