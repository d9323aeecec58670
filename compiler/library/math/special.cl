// The error and gamma functions. lgamma is libclc's.
#include "compiler/library/math/divide.h"
#include "compiler/library/math/exponential.h"

// From 1 to 4, the polynomial is log2 erfc.
BUILTIN float erf(float x) {
  const float a = magnitude(x);
  const float near_zero =
      a * polynomial(x * x, 1.1283791f, -0.37612224f, 0.11279039f, -0.026664106f, 0.0048285355f,
                     -0.00048537547f, -2.556603e-05f);
  const float logarithm = polynomial(at_most(a, 4.0f) - 1, -2.6684167f, -3.8072214f, -1.2164017f,
                                     -0.059698783f, 0.013946083f, -0.0023767843f, 0.00019550804f);
  return times_sign_of(a < 1 ? near_zero : 1 - __r600_exp2(logarithm), x);
}
UNARY_VECTORS(erf)

// Up to 10, erfc a = e^(-a^2) t P(t - 1/2), with t = 2 / (2 + a). The square is taken in two parts.
BUILTIN float erfc(float x) {
  const float a = at_most(magnitude(x), 9.3f);
  const float t = quotient(2.0f, 2 + a);
  const float u = t - 0.5f;
  const float tail = polynomial(u, 0.5589428f, 0.14574733f, -0.17201972f, -0.103018425f,
                                0.097387776f, 0.04675611f, -0.06794786f, 0.011822086f);
  const float high = high_half(a);
  const float n = nearest_whole(a * a * -M_LOG2E_F);
  const float gaussian = exp_near_zero(minus_ln2s(-high * high, n) - (a - high) * (a + high));
  const float result = t * ((u * tail + 0.68716085f) * u + 0.51079136f) * gaussian * two_to(n);
  return x < 0 ? 2 - result : result;
}
UNARY_VECTORS(erfc)

// With x = n + f, the recurrence leads from gamma(1 + f) to gamma(x), and each factor is exact.
// Past 44 steps either way the result has left the range.
BUILTIN float tgamma(float x) {
  const float whole = nearest_whole(x);
  const float f = x - whole;
  const float inverse = f * polynomial(f, 0.5772157f, -0.6558782f, -0.042003676f, 0.16654193f,
                                       -0.042178303f, -0.009652045f, 0.00710271f, -0.0010585575f) +
                        1;
  const bool rising = whole >= 1;
  const float steps = lesser(rising ? whole - 1 : 1 - whole, 44.0f);

  float product = rising ? quotient(1.0f, inverse) : inverse;
  float factor = rising ? f + 1 : f;
  for (float step = 0; step < steps; ++step) {
    product *= factor;
    factor += rising ? 1.0f : -1.0f;
  }
  if (rising) return x == INFINITY ? x : product;
  const bool positive = __builtin_floorf(x) * 0.5f == __builtin_floorf(x * 0.5f);
  if (x < 0 && f == 0) return NAN;
  return x == 0 ? times_sign_of(INFINITY, x)
                : flip_sign(divide(1.0f, magnitude(product)), positive ? 0 : SIGN_BIT);
}
UNARY_VECTORS(tgamma)
