#pragma once

#include "compiler/library/math/floats.h"

// ln 2, of which the first part has 16 bits, so that its product with an exponent is exact.
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f
#define LOG10_2_HIGH 0x1.3442p-2f
#define LOG10_2_LOW -0x1.95ec10p-19f

// Adding this to a small whole number leaves it, with an exponent's bias, in the lowest bits.
#define BIASING (WHOLE_IN_LOWEST_BITS + 127)

// For a whole n from -127, which gives 0, to 128, which gives infinity.
HELPER float two_to(float n) { return as_float(as_uint(n + BIASING) << 23); }

// x * 2^n, for an x near 1 and a whole n from -127 to 129.
HELPER float times_two_to(float x, float n) {
  const float power = as_float(as_uint(n + (n > 0 ? BIASING - 1 : BIASING)) << 23);
  return x * power * (n > 0 ? 2.0f : 1.0f);
}

// |x| <= 0.51
HELPER float exp2_near_zero(float x) {
  return (x * polynomial(x, 0.24022648f, 0.055503562f, 0.009618501f, 0.0013392965f,
                         0.00015331643f) +
          0.6931472f) *
             x +
         1;
}

// |x| <= 0.35
HELPER float exp_near_zero(float x) {
  return (x * x *
              polynomial(x, 0.49999994f, 0.16666517f, 0.04166828f, 0.008369248f, 0.0013820786f) +
          x) +
         1;
}

HELPER float minus_ln2s(float x, float n) { return (x - n * LN2_HIGH) - n * LN2_LOW; }

// e^x * 2^n, for a result that needs no more than times_two_to() can give.
HELPER float scaled_exp(float x, float n) {
  const float whole = nearest_whole(x * M_LOG2E_F);
  return times_two_to(exp_near_zero(minus_ln2s(x, whole)), whole + n);
}
