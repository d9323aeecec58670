// write_image*. Typed stores to linear images hang some chips, so the kernel packs each texel and
// stores it as it would to a buffer. The format is the same for every work-item, so only one side
// of each branch runs.
#include "compiler/library/images/record.h"
#include "compiler/library/math/half_storage.h"

// The channels in the order of memory.
HELPER uint4 stored_order(uint4 color, uint order) {
  if (order == CLK_BGRA) return color.zyxw;
  if (order == CLK_ARGB) return color.wxyz;
  return (uint4)(order == CLK_A ? color.w : color.x, order == CLK_RA ? color.w : color.y, color.zw);
}

// Each channel is in the lowest `channel_bytes` bytes of its dword. OpenCL leaves a write outside
// the image undefined; here it is dropped, as it is on other GPUs.
HELPER void store_texel(write_only image2d_t image, int2 at, uint4 channels, uint channel_bytes) {
  if ((uint)at.x >= RECORD(image, WIDTH) || (uint)at.y >= RECORD(image, HEIGHT)) return;

  const uint bytes = RECORD(image, TEXEL_BYTES);
  global uchar* texel = __r600_image_texels(image) +
                        __r600_mul_uint24(at.y, RECORD(image, ROW_PITCH)) +
                        __r600_mul_uint24(at.x, bytes);
  const uint2 shorts = (channels.xz & 0xFFFF) | channels.yw << 16;
  const uint2 pairs = (channels.xy & 0xFF) | (channels.zw & 0xFF) << 16;
  const uint first = channel_bytes == 1   ? pairs.x | pairs.y << 8
                     : channel_bytes == 2 ? shorts.x
                                          : channels.x;
  const uint second = channel_bytes == 2 ? shorts.y : channels.y;
  if (bytes == 4) {
    *(global uint*)texel = first;
  } else if (bytes == 16) {
    *(global uint4*)texel = channels;
  } else if (bytes == 8) {
    *(global uint2*)texel = (uint2)(first, second);
  } else if (bytes == 2) {
    *(global ushort*)texel = first;
  } else {
    *texel = first;
  }
}

// Rounds to nearest even, and leaves the result in the lowest bits. NaN becomes 0.
HELPER uint4 normalized(float4 color, float lowest, float scale) {
  const float4 bounded = clamp(select(color, 0.0f, isnan(color)), lowest, 1.0f);
  return as_uint4(bounded * scale + WHOLE_IN_LOWEST_BITS);
}

BUILTIN void write_imagef(write_only image2d_t image, int2 at, float4 color) {
  const uint type = RECORD(image, CHANNEL_DATA_TYPE);
  const bool is_byte = type == CLK_UNORM_INT8 || type == CLK_SNORM_INT8;
  const bool is_signed = type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16;
  const float4 c = as_float4(stored_order(as_uint4(color), RECORD(image, CHANNEL_ORDER)));
  uint4 channels = as_uint4(c);
  if (type == CLK_HALF_FLOAT) {
    channels = (uint4)(float_to_half(c.x, kToNearest), float_to_half(c.y, kToNearest),
                       float_to_half(c.z, kToNearest), float_to_half(c.w, kToNearest));
  } else if (type != CLK_FLOAT) {
    channels =
        normalized(c, is_signed ? -1.0f : 0.0f, (is_byte ? UCHAR_MAX : USHRT_MAX) >> is_signed);
  }
  store_texel(image, at, channels, is_byte ? 1 : type == CLK_FLOAT ? 4 : 2);
}

BUILTIN void write_imagei(write_only image2d_t image, int2 at, int4 color) {
  const uint type = RECORD(image, CHANNEL_DATA_TYPE);
  const uint channel_bytes = type == CLK_SIGNED_INT8 ? 1 : type == CLK_SIGNED_INT16 ? 2 : 4;
  const int most = INT_MAX >> (32 - 8 * channel_bytes);
  store_texel(image, at,
              stored_order(as_uint4(clamp(color, ~most, most)), RECORD(image, CHANNEL_ORDER)),
              channel_bytes);
}

BUILTIN void write_imageui(write_only image2d_t image, int2 at, uint4 color) {
  const uint type = RECORD(image, CHANNEL_DATA_TYPE);
  const uint channel_bytes = type == CLK_UNSIGNED_INT8 ? 1 : type == CLK_UNSIGNED_INT16 ? 2 : 4;
  const uint most = UINT_MAX >> (32 - 8 * channel_bytes);
  store_texel(image, at, stored_order(min(color, most), RECORD(image, CHANNEL_ORDER)),
              channel_bytes);
}
