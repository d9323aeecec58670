// native_* is the hardware's own approximation.
#include "compiler/library/math/floats.h"

HELPER float in_turns(float radians) {
  const float turns = radians * (0.5f * M_1_PI_F);
  return turns - nearest_whole(turns);
}

UNARY(native_recip, __r600_recip(x))
BINARY(native_divide, x* __r600_recip(y))
UNARY(native_sqrt, __r600_sqrt(x))
UNARY(native_rsqrt, __r600_rsqrt(x))
UNARY(native_exp2, __r600_exp2(x))
UNARY(native_exp, __r600_exp2(x* M_LOG2E_F))
UNARY(native_exp10, __r600_exp2(x* LOG2_10))
UNARY(native_log2, __r600_log2(x))
UNARY(native_log, __r600_log2(x) * M_LN2_F)
UNARY(native_log10, __r600_log2(x) * LOG10_2)
BINARY(native_powr, __r600_exp2(y* __r600_log2(x)))
UNARY(native_sin, __r600_sin(in_turns(x)))
UNARY(native_cos, __r600_cos(in_turns(x)))
UNARY(native_tan, native_sin(x) * __r600_recip(native_cos(x)))
