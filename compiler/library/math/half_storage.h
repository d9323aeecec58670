// Halves. They are made in integer code, as it is not known how the hardware's conversion rounds.
#pragma once

#include "compiler/library/math/floats.h"

typedef enum { kToNearest, kTowardZero, kUpward, kDownward } Rounding;

#define HALF_REBIAS ((127 - 15) << 23)

HELPER float half_to_float(ushort bits) { return __r600_from_half(bits); }

HELPER ushort float_to_half(float x, Rounding rounding) {
  const uint bits = as_uint(x) & ~SIGN_BIT;
  const bool outward = rounding == (as_int(x) < 0 ? kDownward : kUpward);
  const uint bias = rounding == kToNearest ? 0xFFF + (bits >> 13 & 1) : outward ? 0x1FFF : 0;
  const uint largest = rounding == kToNearest || outward || bits == EXPONENT_BITS ? 0x7C00 : 0x7BFF;
  const uint normal = min((bits - HALF_REBIAS + bias) >> 13, largest);

  // Added to 2^23, a whole number appears in the lowest bits. A float's own denormals count too.
  const float steps = as_float(bits) * 0x1p24f;
  const float rounded = rounding == kToNearest ? steps
                        : outward              ? __builtin_ceilf(steps)
                                               : __builtin_floorf(steps);
  const uint denormal =
      max(as_uint(rounded + 0x1p23f) - as_uint(0x1p23f), outward ? min(bits, 1u) : 0u);

  const uint value = bits > EXPONENT_BITS ? 0x7E00 : bits < as_uint(0x1p-14f) ? denormal : normal;
  return value | (as_uint(x) >> 16 & 0x8000);
}

#define FROM_HALVES(n, n1, n2, first, second, unused)                   \
  HELPER float##n half_to_float(ushort##n v) {                          \
    return (float##n)(half_to_float(v.first), half_to_float(v.second)); \
  }
FOR_VECTORS(FROM_HALVES, )

#define TO_HALVES(n, n1, n2, first, second, unused)                                          \
  HELPER ushort##n float_to_half(float##n v, Rounding rounding) {                            \
    return (ushort##n)(float_to_half(v.first, rounding), float_to_half(v.second, rounding)); \
  }
FOR_VECTORS(TO_HALVES, )
