// Division and square root for -cl-fp32-correctly-rounded-divide-sqrt. An estimate within one ulp
// is put right by its remainder, which is small, so the low 32 bits of the products give it
// exactly. No quotient or root of floats lies halfway between two of them.
#include "compiler/library/math/floats.h"

HELPER bool is_normal(float x) { return biased_exponent(x) - 1 < 254; }

// x * 2^23, for x from 1 to 2.
HELPER uint significand(float x) { return as_uint(x) - as_uint(1.0f) + (1 << 23); }

float __r600_rounded_divide(float a, float b) {
  const float top = with_biased_exponent(magnitude(a), 127);
  const float bottom = with_biased_exponent(magnitude(b), 127);
  const int doubled = top < bottom;
  const uint estimate = significand(quotient(doubled ? top + top : top, bottom));
  const int divisor = significand(bottom);
  const int twice_remainder = (significand(top) << (24 + doubled)) - 2 * estimate * divisor;
  const uint rounded = estimate + (twice_remainder > divisor) - (twice_remainder < -divisor);

  const int exponent = (int)biased_exponent(a) - (int)biased_exponent(b) + 127 - doubled;
  const float finite = as_float(((uint)(exponent - 1) << 23) + rounded);
  const float size = exponent < 1 ? 0 : exponent > 254 ? INFINITY : finite;
  if (is_normal(a) && is_normal(b)) return flip_sign(size, as_uint(a) ^ as_uint(b));
  return special_value(a * __r600_recip(is_normal(b) ? times_sign_of(1, b) : b));
}

float __r600_rounded_square_root(float x) {
  const uint exponent = biased_exponent(x);
  const uint doubled = ~exponent & 1;
  const float root = __r600_sqrt(with_biased_exponent(x, 127 + doubled));
  const int estimate = significand(lesser(greater(root, 1), 2));
  const int remainder = (significand(with_biased_exponent(x, 127)) << (23 + doubled)) -
                        (uint)estimate * (uint)estimate;
  const uint rounded = estimate + (remainder > estimate) - (remainder <= -estimate);
  return x > 0 && is_normal(x) ? as_float(((exponent + 125) / 2 << 23) + rounded) : __r600_sqrt(x);
}
