// The error and gamma functions.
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

// Below 2.5, from the series about 2, which keeps the zeros at 1 and 2. Above, Stirling's series.
HELPER float log_gamma_of_positive(float a) {
  const float f = a - nearest_whole(a);
  const float at_two = f * polynomial(f, 0.42278433f, 0.32246697f, -0.067353234f, 0.020583553f,
                                      -0.007366774f, 0.0028634479f, -0.0013116238f, 0.0006054937f);
  const float logarithm = log(a <= 0.5f ? a * a + a : a);
  const float inverse = __r600_recip(a);
  const float tail =
      inverse * polynomial(inverse * inverse, 0.08333315f, -0.0027681857f, 0.00066279207f) +
      0.41893853f;
  return a > 2.5f ? (a - 0.5f) * (logarithm - 1) + tail : at_two - (a < 1.5f ? logarithm : 0.0f);
}

#define LN_PI 1.1447299f

// gamma(-a) gamma(a) = -pi / (a sin pi a)
BUILTIN float lgamma_r(float x, private int* sign) {
  const float a = magnitude(x);
  const bool at_pole = x <= 0 && x == nearest_whole(x);
  float result = log_gamma_of_positive(a);
  *sign = 1;
  if (x < 0) {
    const float sine = sinpi(x);
    result = -log(magnitude(sine)) + LN_PI - log(a) - result;
    *sign = sine < 0 ? -1 : 1;
  }
  if (at_pole) *sign = 0;
  return at_pole ? INFINITY : result;
}
SECOND_RESULT_FORMS(lgamma_r, int)

BUILTIN float lgamma(float x) {
  int sign;
  return lgamma_r(x, &sign);
}
UNARY_VECTORS(lgamma)
