// cl_amd_media_ops and cl_amd_media_ops2.
#include "compiler/library/compatibility.h"
#include "compiler/library/widths.h"

#define VECTOR_OF_THREE(n, n1, n2, first, rest, T, name, B, C)                    \
  BUILTIN T##n name(T##n a, B##n b, C##n c) {                                     \
    return (T##n)(name(a.first, b.first, c.first), name(a.rest, b.rest, c.rest)); \
  }

// All the forms of a function that is one expression in a, b and c.
#define MIXED(T, name, B, C, expression)               \
  BUILTIN T name(T a, B b, C c) { return expression; } \
  FOR_VECTORS(VECTOR_OF_THREE, T, name, B, C)
#define TERNARY(T, name, expression) MIXED(T, name, T, T, expression)

TERNARY(uint, amd_bitalign, __builtin_elementwise_fshr(a, b, c))
TERNARY(uint, amd_bytealign, __r600_byte_align(a, b, c))
TERNARY(uint, amd_lerp, __r600_lerp(a, b, c))
TERNARY(uint, amd_sad, __r600_sad(a, b, c))
TERNARY(uint, amd_sadhi, __r600_sad_hi(a, b, c))

BUILTIN uint amd_sad4(uint4 a, uint4 b, uint sum) {
  return amd_sad(a.w, b.w, amd_sad(a.z, b.z, amd_sad(a.y, b.y, amd_sad(a.x, b.x, sum))));
}

BUILTIN uint amd_pack(float4 v) { return __r600_pack(v.x, v.y, v.z, v.w); }

// The back end makes one UBYTEn_FLT of each.
#define UNPACK(byte)                                                      \
  BUILTIN float amd_unpack##byte(uint a) { return a >> 8 * byte & 0xFF; } \
  FOR_VECTORS(DEFINE_UNARY, float, amd_unpack##byte, uint)
UNPACK(0)
UNPACK(1)
UNPACK(2)
UNPACK(3)

TERNARY(uint, amd_bfe, __r600_bfe_uint(a, b, c))
MIXED(int, amd_bfe, uint, uint, __r600_bfe_int(a, b, c))

BUILTIN uint amd_bfm(uint width, uint offset) { return __r600_bfm(width, offset); }
FOR_VECTORS(DEFINE_BINARY, uint, amd_bfm, uint)

// 0xFF in each byte that is not zero.
static uint nonzero_bytes(uint x) {
  const uint tops = (((x & 0x7F7F7F7F) + 0x7F7F7F7F) | x) & 0x80808080;
  return tops | (tops - (tops >> 7));
}
TERNARY(uint, amd_msad, amd_sad(a& nonzero_bytes(b), b, c))
TERNARY(uint, amd_sadw, c + abs_diff(a & 0xFFFF, b & 0xFFFF) + abs_diff(a >> 16, b >> 16))
TERNARY(uint, amd_sadd, c + abs_diff(a, b))

// Four sums of 16 bits, of the four bytes that start at each of a's first four.
#define WINDOW(sad, i) (ushort) sad((uint)(a >> 8 * i), b, (uint)(c >> 16 * i))
#define WINDOWS(sad) \
  as_ulong((ushort4)(WINDOW(sad, 0), WINDOW(sad, 1), WINDOW(sad, 2), WINDOW(sad, 3)))
MIXED(ulong, amd_qsad, uint, ulong, WINDOWS(amd_sad))
MIXED(ulong, amd_mqsad, uint, ulong, WINDOWS(amd_msad))

#define ORDER_STATISTICS(T, min, max)     \
  TERNARY(T, amd_min3, min(min(a, b), c)) \
  TERNARY(T, amd_max3, max(max(a, b), c)) \
  TERNARY(T, amd_median3, max(min(a, b), min(max(a, b), c)))
ORDER_STATISTICS(int, min, max)
ORDER_STATISTICS(uint, min, max)
ORDER_STATISTICS(float, fmin, fmax)
