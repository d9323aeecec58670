// Halves, converted in integer code: how the hardware's own conversion rounds is not known.
#pragma once

#include "compiler/library/math/floats.h"

typedef enum { kToNearest, kTowardZero, kUpward, kDownward } Rounding;

#define HALF_REBIAS ((127 - 15) << 23)

HELPER float half_to_float(ushort bits) {
  const uint shifted = (bits & 0x7FFF) << 13;
  const float finite = as_float(shifted + HALF_REBIAS);
  // A denormal has been given a leading one that it lacks.
  const float value = shifted < 1 << 23 ? 2 * finite - 0x1p-14f : finite;
  return flip_sign(shifted >= 31 << 23 ? as_float(shifted | EXPONENT_BITS) : value,
                   (uint)bits << 16);
}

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
