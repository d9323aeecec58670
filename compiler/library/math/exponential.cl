// The hardware's EXP may be 8 ulps out, so these reduce the argument and use a polynomial.
#include "compiler/library/math/exponential.h"

UNARY(exp, scaled_exp(at_least(at_most(x, 89.0f), -88.0f), -0.0f))

BUILTIN float exp2(float x) {
  const float bounded = at_least(at_most(x, 129.0f), -127.0f);
  const float n = nearest_whole(bounded);
  return times_two_to(exp2_near_zero(bounded - n), n);
}
UNARY_VECTORS(exp2)

BUILTIN float exp10(float x) {
  const float bounded = at_least(at_most(x, 38.75f), -38.25f);
  const float n = nearest_whole(bounded * (M_LN10_F * M_LOG2E_F));
  const float rest = (bounded - n * LOG10_2_HIGH) - n * LOG10_2_LOW;
  return times_two_to(exp_near_zero(rest * M_LN10_F), n);
}
UNARY_VECTORS(exp10)

// Up to 0.6 nothing is taken out, as the subtraction of 1 would then cancel.
BUILTIN float expm1(float x) {
  const float bounded = at_least(at_most(x, 89.0f), -20.0f);
  const float n = magnitude(x) < 0.6f ? 0.0f : nearest_whole(bounded * M_LOG2E_F);
  const float r = minus_ln2s(bounded, n);
  const float near_zero = r * r *
                              (r * polynomial(r, 0.16666669f, 0.041666657f, 0.008332956f,
                                              0.0013889443f, 0.0002003012f, 2.4821527e-05f) +
                               0.5f) +
                          r;
  const float half_power = two_to(n - 1);
  return __builtin_copysignf(
      n == 0 ? near_zero : 2 * (half_power * near_zero + (half_power - 0.5f)), x);
}
UNARY_VECTORS(expm1)
