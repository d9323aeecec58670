// native_* is the hardware's own approximation. So is half_*, but where that would miss the bound
// of 8192 ulps: next to the zeros of the logarithms and the trigonometric functions.
#include "compiler/library/math/floats.h"

#define LOG2_10 3.3219281f
#define LOG10_2 0.30103f

HELPER float in_turns(float radians) {
  const float turns = radians * (0.5f * M_1_PI_F);
  return turns - nearest_whole(turns);
}

UNARY(native_recip, __r600_recip(x))
BINARY(native_divide, x* __r600_recip(y))
UNARY(native_sqrt, __r600_sqrt(x))
UNARY(native_rsqrt, __r600_rsqrt(x))
UNARY(native_exp2, __r600_exp2(x))
UNARY(native_exp, __r600_exp2(x* M_LOG2E_F))
UNARY(native_exp10, __r600_exp2(x* LOG2_10))
UNARY(native_log2, __r600_log2(x))
UNARY(native_log, __r600_log2(x) * M_LN2_F)
UNARY(native_log10, __r600_log2(x) * LOG10_2)
BINARY(native_powr, __r600_exp2(y* __r600_log2(x)))
UNARY(native_sin, __r600_sin(in_turns(x)))
UNARY(native_cos, __r600_cos(in_turns(x)))
UNARY(native_tan, native_sin(x) * __r600_recip(native_cos(x)))

HELPER float log2_even_near_one(float x) {
  const float f = x - 1;
  const float series = f * polynomial(f, M_LOG2E_F, -M_LOG2E_F / 2);
  return magnitude(f) < 0x1p-7f ? series : __r600_log2(x);
}

// Past 2^126 a reciprocal is flushed.
HELPER float scaled_divide(float x, float y) {
  const float scale = magnitude(y) > 0x1p100f ? 0x1p-8f : 1.0f;
  return x * __r600_recip(y * scale) * scale;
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
BINARY(half_powr, powr(x, y))
UNARY(half_sin, sin(x))
UNARY(half_cos, cos(x))
UNARY(half_tan, tan(x))
