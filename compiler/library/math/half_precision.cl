// half_* is the hardware's approximation wherever that meets the bound of 8192 ulps. LOG misses it
// next to 1, and SIN and COS everywhere.
#include "compiler/library/math/floats.h"

HELPER float log2_even_near_one(float x) {
  const float f = x - 1;
  const float series = f * polynomial(f, M_LOG2E_F, -M_LOG2E_F / 2);
  return magnitude(f) < 0x1p-7f ? series : __r600_log2(x);
}

// To 18 bits, as an exponent of up to 128 magnifies the error.
HELPER float log2_for_powers(float x) {
  const float f = x - 1;
  const float series =
      f * polynomial(f, M_LOG2E_F, -0.72132885f, 0.48087168f, -0.3654284f, 0.29329962f);
  return magnitude(f) < 0.125f ? series : __r600_log2(x);
}

// Past 2^126 a reciprocal is flushed.
HELPER float scaled_divide(float x, float y) {
  const float scale = magnitude(y) > 0x1p100f ? 0x1p-8f : 1.0f;
  return x * __r600_recip(y * scale) * scale;
}

// sin(|x| + phase * pi). Four parts of pi have 8 bits each, so their products with the count are
// exact. Past 2^16 any sine will do, but only an infinity may make a NaN.
HELPER float rough_sine(float x, float phase) {
  const float a = x * 0 + lesser(magnitude(x), 0x1p16f);
  const float counted = a * M_1_PI_F + phase + WHOLE_IN_LOWEST_BITS;
  const float n = counted - WHOLE_IN_LOWEST_BITS - phase;
  const float r =
      a - n * 0x1.92p+1f - n * 0x1.fcp-11f + n * 0x1.58p-20f - n * 0x1.1p-29f - n * 0x1.68c234p-38f;
  const float sine = r * polynomial(r * r, 0.9998832f, -0.16592409f, 0.007584988f);
  return flip_sign(at_least(at_most(sine, 1.0f), -1.0f), as_uint(counted) << 31);
}

UNARY(half_recip, native_recip(x))
BINARY(half_divide, scaled_divide(x, y))
UNARY(half_sqrt, native_sqrt(x))
UNARY(half_rsqrt, native_rsqrt(x))
UNARY(half_exp2, native_exp2(x))
UNARY(half_exp, native_exp(x))
UNARY(half_exp10, native_exp10(x))
UNARY(half_log2, log2_even_near_one(x))
UNARY(half_log, log2_even_near_one(x) * M_LN2_F)
UNARY(half_log10, log2_even_near_one(x) * LOG10_2)
BINARY(half_powr, __r600_exp2(y* log2_for_powers(x)))
UNARY(half_sin, times_sign_of(rough_sine(x, -0.0f), x))
UNARY(half_cos, rough_sine(x, 0.5f))
UNARY(half_tan, half_sin(x) * __r600_recip(half_cos(x)))
