// Away from 0, the hardware's approximations are good enough for the smaller of two terms.
#include "compiler/library/math/logarithm.h"

HELPER float half_exp_of(float a) { return scaled_exp(at_most(a, 90.0f), -1.0f); }

BUILTIN float sinh(float x) {
  const float a = magnitude(x), z = x * x;
  const float near_zero =
      a * z * polynomial(z, 0.16666667f, 0.0083333105f, 0.00019842896f, 2.7822132e-06f) + a;
  const float large = half_exp_of(a);
  return times_sign_of(a < 1 ? near_zero : large - 0.25f * __r600_recip(large), x);
}
UNARY_VECTORS(sinh)

BUILTIN float cosh(float x) {
  const float z = x * x;
  const float near_zero =
      z * polynomial(z, 0.49999997f, 0.041666932f, 0.001388165f, 2.5568657e-05f) + 1;
  const float large = half_exp_of(magnitude(x));
  return magnitude(x) < 1 ? near_zero : large + 0.25f * __r600_recip(large);
}
UNARY_VECTORS(cosh)

BUILTIN float tanh(float x) {
  const float a = magnitude(x), z = x * x;
  const float tail = z * polynomial(z, 0.13331892f, -0.05386141f, 0.021477852f, -0.00804056f,
                                    0.0025218048f, -0.0005479146f, 5.8129077e-05f) -
                     0.33333266f;
  const float far = 1 - 2 * __r600_recip(__r600_exp2(a * (2 * M_LOG2E_F)) + 1);
  return times_sign_of(a < 1.25f ? a * z * tail + a : far, x);
}
UNARY_VECTORS(tanh)

// From here on the inverses are ln 2a, and a square might overflow.
#define LARGE 0x1p24f

BUILTIN float asinh(float x) {
  const float a = magnitude(x), z = x * x;
  const float excess = quotient(z, 1 + __r600_sqrt(1 + z));
  return times_sign_of(log_of_one_plus(a < LARGE ? a + excess : a) + (a < LARGE ? 0.0f : M_LN2_F),
                       x);
}
UNARY_VECTORS(asinh)

BUILTIN float acosh(float x) {
  const float t = x - 1;
  const float result = log_of_one_plus(x < LARGE ? t + __r600_sqrt(t * t + 2 * t) : x) +
                       (x < LARGE ? 0.0f : M_LN2_F);
  return x < 1 ? NAN : result;
}
UNARY_VECTORS(acosh)

// (1 + a) / (1 - a) = 1 + 2a + 2a^2 / (1 - a)
BUILTIN float atanh(float x) {
  const float a = magnitude(x);
  const float result = 0.5f * log_of_one_plus(2 * (a + quotient(a * a, 1 - a)));
  return times_sign_of(a < 1 ? result : a == 1 ? INFINITY : NAN, x);
}
UNARY_VECTORS(atanh)
