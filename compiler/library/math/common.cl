// What the specification calls the common functions, and mad.
#include "compiler/library/math/floats.h"

// So that a * b + c is one instruction.
#pragma OPENCL FP_CONTRACT ON

#define TERNARY(name, expression)                                      \
  BUILTIN float name(float x, float y, float z) { return expression; } \
  FOR_VECTORS(DEFINE_TERNARY, float, name)

TERNARY(mad, x* y + z)
TERNARY(mix, mad(y - x, z, x))

BINARY(min, __builtin_elementwise_minimumnum(x, y))
BINARY(max, __builtin_elementwise_maximumnum(x, y))
TERNARY(clamp, min(max(x, y), z))
FOR_VECTORS(WITH_SCALAR_BOUNDS, float)

HELPER float hermite(float t) { return t * t * mad(t, -2.0f, 3.0f); }
TERNARY(smoothstep, hermite(clamp((z - x) / (y - x), 0.0f, 1.0f)))
BINARY(step, y < x ? 0.0f : 1.0f)

#define WITH_SCALARS(n, n1, n2, first, second, unused)                                             \
  BUILTIN float##n mix(float##n x, float##n y, float share) { return mix(x, y, (float##n)share); } \
  BUILTIN float##n step(float edge, float##n x) { return step((float##n)edge, x); }                \
  BUILTIN float##n smoothstep(float start, float end, float##n x) {                                \
    return smoothstep((float##n)start, (float##n)end, x);                                          \
  }
FOR_VECTORS(WITH_SCALARS, )

UNARY(degrees, 57.29578f * x)
UNARY(radians, 0.017453292f * x)

// A zero keeps its sign, and a NaN loses it.
UNARY(sign, x == x ? __builtin_copysignf(x != 0 ? 1.0f : 0.0f, x) : 0.0f)
