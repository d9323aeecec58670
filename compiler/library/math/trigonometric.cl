// The hardware's SIN and COS are good to three decimal places, so these do not use them.
#include "compiler/library/math/floats.h"

// quarter_turns * pi / 2 + radians, with |radians| <= pi / 4.
typedef struct {
  uint quarter_turns;
  float radians;
} Angle;

// Multiplies the significand by those 96 bits of 2 / pi that bear on the quadrant and the fraction
// (Payne and Hanek). For a >= 2^12. The bits are picked by selects, which need no memory.
HELPER Angle reduce_large(float a) {
  const uint bits[] = {0x000517CC, 0x1B727220, 0xA94FE13A, 0xBE8FA9A6,
                       0xEE06DB14, 0xACC9E21C, 0x820FF28B};
  const uint skipped = biased_exponent(a) - (127 + 12);
  uint words[5];
#pragma unroll
  for (int i = 0; i < 5; ++i) words[i] = skipped & 64 ? bits[i + 2] : bits[i];
#pragma unroll
  for (int i = 0; i < 4; ++i) words[i] = skipped & 32 ? words[i + 1] : words[i];
#pragma unroll
  for (int i = 0; i < 3; ++i)
    words[i] = __builtin_elementwise_fshl(words[i], words[i + 1], skipped);

  const ulong significand = (as_uint(a) & FRACTION_BITS) | (FRACTION_BITS + 1);
  const ulong turns =
      (significand * words[0] << 32) + significand * words[1] + (significand * words[2] >> 32);
  // Both dwords of the fraction count as signed, so that they do not cancel when it is tiny.
  const ulong fraction = (turns << 2) + SIGN_BIT;
  const int high = (int)(fraction >> 32);
  const float sum = (float)(int)(turns << 2) * 0x1p-32f + (float)high;
  const float radians = sum * 0x1.921fb6p-32f;
  return (Angle){(uint)((turns + (SIGN_BIT >> 2)) >> 62) + (high < 0), radians + a * 0};
}

// For a >= 0. Three parts of pi / 2 have 12 bits each, so their products with the count are exact.
HELPER Angle reduce(float a) {
  if (a >= 6400) return reduce_large(a);
  const float counted = a * M_2_PI_F + WHOLE_IN_LOWEST_BITS;
  const float n = counted - WHOLE_IN_LOWEST_BITS;
  return (Angle){as_uint(counted),
                 a - n * 0x1.922p+0f + n * 0x1.2aep-18f + n * 0x1.deap-31f - n * 0x1.184698p-44f};
}

// Of a * pi, for a >= 0.
HELPER Angle reduce_half_turns(float a) {
  const float rest = a - 2 * __builtin_floorf(a * 0.5f);
  const float counted = rest * 2 + WHOLE_IN_LOWEST_BITS;
  return (Angle){as_uint(counted), (rest - (counted - WHOLE_IN_LOWEST_BITS) * 0.5f) * M_PI_F};
}

HELPER float sine(Angle angle) {
  const float r = angle.radians, z = r * r;
  const float odd = r * z * polynomial(z, -0.16666654f, 0.008332106f, -0.00019507848f) + r;
  const float even = z * polynomial(z, -0.5f, 0.041666646f, -0.0013887308f, 2.4432093e-05f) + 1;
  return flip_sign(angle.quarter_turns & 1 ? even : odd, angle.quarter_turns << 30);
}

HELPER float cosine(Angle angle) { return sine((Angle){angle.quarter_turns + 1, angle.radians}); }

HELPER float tangent(Angle angle) {
  const float r = angle.radians, z = r * r;
  const float t =
      r * z *
          (z * polynomial(z, 0.1333892f, 0.053400747f, 0.024469132f, 0.0030554966f, 0.0094245f) +
           0.33333153f) +
      r;
  return angle.quarter_turns & 1 ? quotient(-1.0f, t) : t;
}

UNARY(sin, times_sign_of(sine(reduce(magnitude(x))), x))
UNARY(cos, cosine(reduce(magnitude(x))))
UNARY(tan, times_sign_of(tangent(reduce(magnitude(x))), x))

// Adding 0 makes a zero positive.
UNARY(sinpi, times_sign_of(sine(reduce_half_turns(magnitude(x))) + 0.0f, x))
UNARY(cospi, cosine(reduce_half_turns(magnitude(x))) + 0.0f)

BUILTIN float tanpi(float x) {
  const Angle angle = reduce_half_turns(magnitude(x));
  const float on_axis =
      flip_sign(angle.quarter_turns & 1 ? INFINITY : 0.0f, angle.quarter_turns << 30);
  return times_sign_of(angle.radians == 0 ? on_axis : tangent(angle), x);
}
UNARY_VECTORS(tanpi)

BUILTIN float sincos(float x, private float* other) {
  const Angle angle = reduce(magnitude(x));
  *other = cosine(angle);
  return times_sign_of(sine(angle), x);
}
SECOND_RESULT_FORMS(sincos, float)
