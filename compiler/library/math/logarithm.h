#pragma once

#include "compiler/library/math/exponential.h"

// x = 2^exponent * (1 + fraction), with 1 + fraction between sqrt(1/2) and sqrt(2).
typedef struct {
  float exponent;  // the logarithm itself, if that is infinite or NaN
  float fraction;
} Reduced;

// The exponent comes from the hardware's LOG, which brings the special cases with it.
HELPER Reduced reduce_for_log(float x) {
  const uint exponent_bits = (as_uint(x) - as_uint(M_SQRT1_2_F)) & ~FRACTION_BITS;
  const float fraction = as_float(as_uint(x) - exponent_bits) - 1;
  return (Reduced){nearest_whole(__r600_log2(x) - 1.4f * fraction), fraction};
}

// ln(1 + f) - f, for a Reduced fraction.
HELPER float log_tail(float f) {
  return f * f *
         (f * polynomial(f, 0.3333333f, -0.25000823f, 0.2000125f, -0.16623317f, 0.14201263f,
                         -0.13160148f, 0.12764892f, -0.07638549f) -
          0.5f);
}

// ln x + small
HELPER float log_plus(Reduced x, float small) {
  return x.exponent * LN2_HIGH +
         (x.fraction + (log_tail(x.fraction) + (x.exponent * LN2_LOW + small)));
}

// ln(1 + x). What the rounding of 1 + x loses is added back to first order.
HELPER float log_of_one_plus(float x) {
  const float sum = 1 + x;
  const Reduced reduced = reduce_for_log(sum);
  const float lost = lesser((x - (sum - 1)) * __r600_recip(sum), 1.0f);
  const bool near_one = reduced.exponent == 0;
  return log_plus((Reduced){reduced.exponent, near_one ? x : reduced.fraction},
                  near_one ? 0.0f : lost);
}

// log2 x, to 29 bits: `high` has 12 of them. `whole` is the rounded sum, or what is special.
typedef struct {
  float high, low, whole;
} LongLog;

// With s = f / (2 + f), log2(1 + f) = 2 / ln 2 * atanh s.
HELPER LongLog long_log2(float x) {
  const Reduced reduced = reduce_for_log(x);
  const float f = reduced.fraction;
  const float inverse = __r600_recip(2 + f);
  const float s_high = high_half(f * inverse);
  const float s_low =
      (((f - 2 * s_high) - s_high * high_half(f)) - s_high * (f - high_half(f))) * inverse;
  const float s = s_high + s_low;

  const float first = s_high * 0x1.716p+1f;
  const float rest = s * (s * s) * polynomial(s * s, 0.9617983f, 0.5767502f, 0.43105495f) +
                     (s_high * -0x1.7135a8p-12f + s_low * (2 * M_LOG2E_F));
  const float whole = (reduced.exponent + first) + rest;
  const float high = high_half(whole);
  return (LongLog){high, ((reduced.exponent - high) + first) + rest, whole};
}
