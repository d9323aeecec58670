#pragma once

#include "compiler/library/math/floats.h"

// a / b for any operands. The significands are divided, and the exponents make two factors, which
// also yield the zeros, infinities and NaNs. The larger goes first, so nothing is lost on the way.
HELPER float divide(float a, float b) {
  const float half_ratio = quotient(with_biased_exponent(a, 127), with_biased_exponent(b, 128));
  const uint up = as_uint(binade(a));
  const uint down = as_uint(two_over(binade(b)));
  const float smaller = __builtin_isunordered(a, b) ? NAN : as_float(up < down ? up : down);
  return half_ratio * as_float(up < down ? down : up) * smaller;
}

// 1 / sqrt(x), by one Newton step. For 0 and infinity the step is NaN, and is replaced.
HELPER float inverse_root(float x) {
  const float guess = __r600_rsqrt(x);
  return guess * lesser(0.5f - (x * guess) * (0.5f * guess), 1.0f) + guess;
}
