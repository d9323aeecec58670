// Near 1 the hardware's LOG has only an absolute bound, and elsewhere it may be 8 ulps out.
#include "compiler/library/math/logarithm.h"

UNARY(log, log_plus(reduce_for_log(x), -0.0f))
UNARY(log1p, __builtin_copysignf(log_of_one_plus(x), x))

BUILTIN float log2(float x) {
  const Reduced reduced = reduce_for_log(x);
  const float f = reduced.fraction;
  return reduced.exponent + (f + (log_tail(f) * M_LOG2E_F + f * 0.44269504f));
}
UNARY_VECTORS(log2)

// log10(2) is split so that both parts are positive, and infinities do not cancel.
BUILTIN float log10(float x) {
  const Reduced reduced = reduce_for_log(x);
  const float f = reduced.fraction;
  const float small =
      log_tail(f) * M_LOG10E_F + (f * -0.0032055181f + reduced.exponent * (0x1p-17f + LOG10_2_LOW));
  return reduced.exponent * (LOG10_2_HIGH - 0x1p-17f) + (f * 0.4375f + small);
}
UNARY_VECTORS(log10)
