#pragma once

#include "compiler/library/math/logarithm.h"

// 2^(high + low), where `low` is below 2. `estimate` is near that sum, or is what is special; where
// the result is 0, infinity or NaN, the hardware's EXP of it is right.
HELPER float long_exp2(float high, float low, float estimate) {
  const float n = nearest_whole(high + low);
  const float result = times_two_to(exp2_near_zero((high - n) + low), n);
  return magnitude(estimate - 1) < 128 ? result : __r600_exp2(estimate);
}

// x^y for x >= 0, where y = y_high + y_low and y_high has 12 bits. 0^0, inf^0 and 1^inf give NaN.
HELPER float power(float x, float y_high, float y_low, float y) {
  const LongLog logarithm = long_log2(x);
  return long_exp2(y_high * logarithm.high, y * logarithm.low + y_low * logarithm.high,
                   y * logarithm.whole);
}

HELPER float power(float x, float y) {
  // The rest of a y below 2^-103 may be flushed, and is then of no account.
  return power(x, high_half(y), y - high_half(y), y);
}
