#include "compiler/library/math/power.h"

// A square is exact, and when the exponent is a constant it is all that remains.
BUILTIN float pow(float x, float y) {
  const bool whole = y == nearest_whole(y);
  const bool odd = whole && y * 0.5f != nearest_whole(y * 0.5f);
  float result = flip_sign(power(magnitude(x), y), odd ? as_uint(x) : 0);
  if (x < 0 && x > -INFINITY && !whole) result = NAN;
  if (y == 0 || x == 1 || (x == -1 && magnitude(y) == INFINITY)) result = 1;
  return y == 2 ? x * x : result;
}
BINARY_VECTORS(pow)

BINARY(powr, power(x, y))

BUILTIN float pown(float x, int n) {
  // A float may not hold n, so its lowest bits go straight to the second part.
  const int dropped = abs(n) < 1 << 24 ? 0 : n & 0xFF;
  const float y = (float)(n - dropped);
  const float result = power(magnitude(x), high_half(y), (y - high_half(y)) + (float)dropped, y);
  return n == 0 ? 1.0f : n == 2 ? x * x : flip_sign(result, as_uint(x) & (uint)n << 31);
}
FOR_VECTORS(DEFINE_BINARY, float, pown, int)

// Beyond 12 bits of n, 1 / n needs no second part to speak of.
BUILTIN float rootn(float x, int n) {
  const float inverse = __r600_recip((float)n);
  const float high = high_half(inverse);
  const float result = power(magnitude(x), high, (1 - high * (float)n) * inverse, inverse);
  const bool odd = (n & 1) != 0;
  return n == 0 || (x < 0 && !odd) ? NAN : flip_sign(result, odd ? as_uint(x) : 0);
}
FOR_VECTORS(DEFINE_BINARY, float, rootn, int)
