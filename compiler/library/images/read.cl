// read_image*. A sampler is usually a constant, and then the choices below cost nothing.
#include "compiler/library/images/record.h"

#define ADDRESS_MASK 0x0E
#define ONE_FLOAT as_uint(1.0f)

HELPER uint addressing(sampler_t sampler) { return __r600_sampler_bits(sampler) & ADDRESS_MASK; }

// The hardware's border is all zeros, but an image with no alpha channel is opaque even there.
HELPER uint4 with_border_alpha(uint4 texel, sampler_t sampler, uint order, uint one) {
  const bool opaque = order == CLK_R || order == CLK_RG || order == CLK_LUMINANCE;
  if (addressing(sampler) == CLK_ADDRESS_CLAMP && opaque) texel.w = one;
  return texel;
}

// Integer coordinates need no sampling: a load from outside the image gives the border.
HELPER int3 addressed(int3 at, uint3 size, sampler_t sampler) {
  const bool clamps = addressing(sampler) == CLK_ADDRESS_CLAMP_TO_EDGE;
  return clamp(at, (int3)(clamps ? 0 : INT_MIN), clamps ? as_int3(size - 1) : INT_MAX);
}

// Aims at the middle of the nearest texel, where rounding cannot reach a neighbour.
HELPER float as_normalized(float at, uint size, uint sampler_bits) {
  const bool in_texels = !(sampler_bits & CLK_NORMALIZED_COORDS_TRUE);
  const bool snaps = in_texels && !(sampler_bits & CLK_FILTER_LINEAR);
  return (snaps ? __builtin_floorf(at) + 0.5f : at) *
         (in_texels ? quotient(1.0f, (float)size) : 1.0f);
}

// Whether coordinates are normalised is part of the instruction. So that a sampler argument needs
// only one, its coordinates always are.
HELPER uint4 sample(uint resource, sampler_t sampler, float3 at, uint3 size, bool is_3d) {
  const uint slot = __r600_sampler_slot(sampler), bits = __r600_sampler_bits(sampler);
  if (__r600_sampler_is_argument(sampler)) {
    at = (float3)(as_normalized(at.x, size.x, bits), as_normalized(at.y, size.y, bits),
                  is_3d ? as_normalized(at.z, size.z, bits) : 0);
  }
  const bool normalized = __r600_sampler_is_argument(sampler) || bits & CLK_NORMALIZED_COORDS_TRUE;
  return normalized ? __r600_texture_sample(resource, slot, 1, at.x, at.y, at.z)
                    : __r600_texture_sample(resource, slot, 0, at.x, at.y, at.z);
}

#define SIZE(image) (uint3)(RECORD(image, WIDTH), RECORD(image, HEIGHT), RECORD(image, DEPTH))

#define TEXEL_READERS(Image, is_3d)                                                            \
  HELPER uint4 texel_at(read_only Image image, sampler_t sampler, int3 at, uint one) {         \
    at = addressed(at, SIZE(image), sampler);                                                  \
    const uint4 texel =                                                                        \
        __r600_texture_load(__r600_image_resource(image), at.x, at.y, is_3d ? at.z : 0);       \
    return with_border_alpha(texel, sampler, RECORD(image, CHANNEL_ORDER), one);               \
  }                                                                                            \
  HELPER uint4 texel_at(read_only Image image, sampler_t sampler, float3 at, uint one) {       \
    const uint4 texel = sample(__r600_image_resource(image), sampler, at, SIZE(image), is_3d); \
    return with_border_alpha(texel, sampler, RECORD(image, CHANNEL_ORDER), one);               \
  }
TEXEL_READERS(image2d_t, false)
TEXEL_READERS(image3d_t, true)

#define READERS(name, Result, one, Number)                                          \
  BUILTIN Result name(read_only image2d_t image, sampler_t sampler, Number##2 at) { \
    return as_##Result(texel_at(image, sampler, (Number##3)(at, 0), one));          \
  }                                                                                 \
  BUILTIN Result name(read_only image3d_t image, sampler_t sampler, Number##4 at) { \
    return as_##Result(texel_at(image, sampler, at.xyz, one));                      \
  }
READERS(read_imagef, float4, ONE_FLOAT, int)
READERS(read_imagef, float4, ONE_FLOAT, float)
READERS(read_imagei, int4, 1, int)
READERS(read_imagei, int4, 1, float)
READERS(read_imageui, uint4, 1, int)
READERS(read_imageui, uint4, 1, float)
