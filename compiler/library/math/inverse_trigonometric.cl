#include "compiler/library/math/divide.h"

#define HALF_PI_LOW -0x1.777a5cp-25f  // what M_PI_2_F lacks

// The angle quarter_turns * pi / 2 + radians, negated if `sign` is negative.
typedef struct {
  float quarter_turns, radians, sign;
} Angle;

HELPER float in_radians(Angle angle) {
  return times_sign_of(
      angle.quarter_turns * M_PI_2_F + (angle.quarter_turns * HALF_PI_LOW + angle.radians),
      angle.sign);
}

// Diagonals and axes come out exact.
HELPER float in_half_turns(Angle angle) {
  return times_sign_of(angle.quarter_turns * 0.5f + angle.radians * M_1_PI_F, angle.sign);
}

// Beyond 0.6, asin a = pi / 2 - 2 asin sqrt((1 - a) / 2).
HELPER Angle arcsine(float x) {
  const float a = magnitude(x);
  const bool steep = a > 0.6f;
  const float z = steep ? 0.5f - 0.5f * a : a * a;
  const float s = steep ? -2 * __r600_sqrt(z) : a;
  const float tail = z * polynomial(z, 0.16666573f, 0.075048216f, 0.043821987f, 0.03668308f,
                                    -0.0011037481f, 0.056004617f);
  return (Angle){steep ? 1.0f : 0.0f, s * tail + s, x};
}

HELPER Angle arccosine(float x) {
  const Angle other = arcsine(x);
  return (Angle){1 - times_sign_of(other.quarter_turns, x), -times_sign_of(other.radians, x), 1};
}

// 0 <= t <= 1
HELPER float atan_of_ratio(float t) {
  const float z = t * t;
  const float tail = z * polynomial(z, 0.19993769f, -0.14211024f, 0.10665892f, -0.07551989f,
                                    0.04320933f, -0.01636643f, 0.0029203282f) -
                     0.33333153f;
  return t * z * tail + t;
}

HELPER Angle arctangent(float x) {
  const float a = magnitude(x);
  const float radians = atan_of_ratio(a > 1 ? quotient(1.0f, lesser(a, 0x1p60f)) : a);
  return a > 1 ? (Angle){1, -radians, x} : (Angle){0, radians, x};
}

HELPER Angle direction(float y, float x) {
  const float rise = magnitude(y), run = magnitude(x);
  const bool steep = rise > run;
  const float radians = atan_of_ratio(divide(steep ? run : rise, steep ? rise : run));
  Angle angle = steep ? (Angle){1, -radians, y} : (Angle){0, radians, y};
  if (rise == run) angle = (Angle){rise == 0 ? 0.0f : 0.5f, 0, y};
  return as_int(x) < 0 ? (Angle){2 - angle.quarter_turns, -angle.radians, y} : angle;
}

UNARY(asin, in_radians(arcsine(x)))
UNARY(asinpi, in_half_turns(arcsine(x)))
UNARY(acos, in_radians(arccosine(x)))
UNARY(acospi, in_half_turns(arccosine(x)))
UNARY(atan, in_radians(arctangent(x)))
UNARY(atanpi, in_half_turns(arctangent(x)))
BINARY(atan2, in_radians(direction(x, y)))
BINARY(atan2pi, in_half_turns(direction(x, y)))
