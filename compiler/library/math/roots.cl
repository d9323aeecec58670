// Division and roots.
#include "compiler/library/math/divide.h"

float __r600_divide(float a, float b) { return divide(a, b); }

// The hardware is within 1 ulp, and OpenCL allows 3.
float __r600_square_root(float x) { return __r600_sqrt(x); }
UNARY(sqrt, __r600_sqrt(x))

UNARY(rsqrt, inverse_root(x))

BUILTIN float cbrt(float x) {
  const float a = magnitude(x);
  const float logarithm = __r600_log2(a);
  const float guess = high_half(__r600_exp2(logarithm * (1.0f / 3)));
  // With e = 1 - guess^3 / a, which is found exactly, the root is guess * (1 - e)^(-1/3). Both
  // sides are brought near 1 first, so that the difference cannot underflow.
  const float unit = two_over(binade(guess)) * 0.5f;
  const float near_one = guess * unit;
  const float square = near_one * near_one;
  const float cube = a * unit * unit * unit;
  const float e =
      ((cube - high_half(square) * near_one) - (square - high_half(square)) * near_one) *
      __r600_recip(cube);
  const float root = guess * (e * polynomial(e, 1.0f / 3, 2.0f / 9)) + guess;
  return magnitude(logarithm) < INFINITY ? times_sign_of(root, x) : special_value(x);
}
UNARY_VECTORS(cbrt)
