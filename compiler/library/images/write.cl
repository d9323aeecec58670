// write_image*. Typed stores to linear images hang some chips, so the kernel packs each texel as
// hardware/texture/packing.h describes, and stores it as it would to a buffer. The format is the
// same for every work-item, so only one side of each branch runs.
#include "compiler/library/images/record.h"
#include "compiler/library/math/half_storage.h"

enum { kCommonType, kSignedNormalized, kHalf };  // hw::TexelPacking::RareType

HELPER uint pick(uint mask, uint where_set, uint elsewhere) {
  return (where_set & mask) | (elsewhere & ~mask);
}

// Each channel's value is in the lowest bits of its dword. OpenCL leaves a write outside the image
// undefined; here it is dropped, as it is on other GPUs.
HELPER void store_texel(write_only image2d_t image, int2 at, uint4 color) {
  const uint4 rotation = (uint4)(RECORD(image, RED_ROTATION), RECORD(image, GREEN_ROTATION),
                                 RECORD(image, BLUE_ROTATION), RECORD(image, ALPHA_ROTATION));
  const uint4 placed = __builtin_elementwise_fshr(color, color, rotation);
  const uint first_pair = pick(RECORD(image, RED_IN_FIRST_PAIR), placed.x, placed.y);
  const uint second_pair = pick(RECORD(image, BLUE_IN_SECOND_PAIR), placed.z, placed.w);
  const uint first = pick(RECORD(image, FIRST_PAIR_IN_FIRST_DWORD), first_pair, second_pair);
  const uint second = pick(RECORD(image, GREEN_IN_SECOND_DWORD), placed.y, second_pair);

  global uchar* texel = __r600_image_texels(image) +
                        __r600_mul_uint24(at.y, RECORD(image, ROW_PITCH)) +
                        __r600_mul_uint24(at.x, RECORD(image, TEXEL_BYTES));
  const bool inside = (uint)at.x < RECORD(image, WIDTH) & (uint)at.y < RECORD(image, HEIGHT);
  // Commonest first. Tests for equality would become a switch, and lose that order.
  const uint bytes = inside ? RECORD(image, TEXEL_BYTES) : 0;
  if (bytes & 4) {
    *(global uint*)texel = first;
  } else if (bytes > 8) {
    *(global uint4*)texel = color;
  } else if (bytes & 1) {
    *texel = first;
  } else if (bytes & 8) {
    *(global uint2*)texel = (uint2)(first, second);
  } else if (bytes & 2) {
    *(global ushort*)texel = first;
  }
}

// Rounds to nearest even.
HELPER uint4 normalized(float4 color, float least, float scale) {
  return as_uint4(clamp(color, least, 1.0f) * scale + WHOLE_IN_LOWEST_BITS);
}

BUILTIN void write_imagef(write_only image2d_t image, int2 at, float4 color) {
  const uint type = RECORD(image, RARE_TYPE);
  const float scale = as_float(RECORD(image, SCALE));
  uint4 channels =
      select(normalized(color, 0, scale), as_uint4(color), (uint4)RECORD(image, SCALE) == 0);
  if (type != kCommonType) {
    channels = select(normalized(select(color, 0.0f, isnan(color)), -1, scale),
                      convert_uint4(float_to_half(color, kToNearest)), (uint4)type == kHalf);
  }
  store_texel(image, at, channels);
}

BUILTIN void write_imagei(write_only image2d_t image, int2 at, int4 color) {
  store_texel(image, at,
              as_uint4(clamp(color, (int)RECORD(image, LEAST), (int)RECORD(image, MOST))));
}

BUILTIN void write_imageui(write_only image2d_t image, int2 at, uint4 color) {
  store_texel(image, at, min(color, RECORD(image, MOST)));
}
