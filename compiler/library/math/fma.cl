// A fused multiply-add for the chips that have none, correctly rounded and without a branch.
//
// The product is split into two floats, exactly, and so is the sum of c and the larger part. The
// two small parts are added with rounding to odd, which keeps in the last bit whether anything was
// lost; the last addition then rounds as one rounding of the whole would (Boldo and Melquiond).
// All this is done on operands scaled to lie near 1, so that no part underflows.
#include "compiler/library/math/floats.h"

// a + b - sum, exactly, where sum is a + b rounded.
HELPER float sum_error(float a, float b, float sum) {
  const float b_part = sum - a;
  return (a - (sum - b_part)) + (b - b_part);
}

HELPER float product_error(float a, float b, float product) {
  const float a_high = high_half(a), a_low = a - a_high;
  const float b_high = high_half(b), b_low = b - b_high;
  return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
}

HELPER float sum_rounded_to_odd(float a, float b) {
  const float sum = a + b;
  const float error = sum_error(a, b, sum);
  const int toward_zero = as_int(sum) + ((as_int(sum) ^ as_int(error)) >> 31);
  return error == 0 ? sum : as_float(toward_zero | 1);
}

HELPER float fma_near_one(float a, float b, float c) {
  const float product = a * b;
  const float sum = product + c;
  return sum + sum_rounded_to_odd(sum_error(product, c, sum), product_error(a, b, product));
}

BUILTIN float fma(float a, float b, float c) {
  if (__r600_has_fma()) return __builtin_fmaf(a, b, c);

  // Once c is 2^27 times the product, or 2^-60 of it, a wider gap changes nothing.
  const int a_exponent = biased_exponent(a), b_exponent = biased_exponent(b);
  const int c_exponent = biased_exponent(c);
  const int scale = max(a_exponent + b_exponent, c_exponent + 127 - 27);  // with twice the bias
  const float scaled_c = with_biased_exponent(c, max(c_exponent + 254 - scale, 127 - 60));
  const float scaled = fma_near_one(with_biased_exponent(a, 127), with_biased_exponent(b, 127),
                                    c_exponent == 0 ? 0.0f : scaled_c);
  const float result = scaled * as_float(scale >> 1 << 23) * as_float((scale + 1) >> 1 << 23);

  const bool normal_factors = max((uint)a_exponent - 1, (uint)b_exponent - 1) < 254;
  return normal_factors ? (c_exponent == 255 ? c : result) : a * b + c;
}
FOR_VECTORS(DEFINE_TERNARY, float, fma)
