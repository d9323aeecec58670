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

// What an axis of the texture is to the image (compiler/abi/image_types.h).
typedef enum { kTexels, kLayers, kUnused } Axis;

// Integer coordinates need no sampling: a load from outside the image gives the border.
HELPER int addressed(int at, uint size, sampler_t sampler, Axis axis) {
  if (axis == kUnused) return 0;
  const bool clamps = axis == kLayers || addressing(sampler) == CLK_ADDRESS_CLAMP_TO_EDGE;
  return clamp(at, clamps ? 0 : INT_MIN, clamps ? (int)size - 1 : INT_MAX);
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
HELPER bool is_normalized(sampler_t sampler) {
  return __r600_sampler_is_argument(sampler) ||
         __r600_sampler_bits(sampler) & CLK_NORMALIZED_COORDS_TRUE;
}

// In the middle of a layer, a linear filter gives the next one no weight.
HELPER float coordinate(float at, uint size, sampler_t sampler, Axis axis) {
  if (axis == kUnused) return 0.5f;  // the middle of the only row, normalised or not
  if (axis == kLayers) {
    const float middle = clamp(__builtin_rintf(at), 0.0f, (float)(size - 1)) + 0.5f;
    return is_normalized(sampler) ? middle * quotient(1.0f, (float)size) : middle;
  }
  return __r600_sampler_is_argument(sampler) ? as_normalized(at, size, __r600_sampler_bits(sampler))
                                             : at;
}

HELPER uint4 texel_at(uint resource, sampler_t sampler, int3 at, uint3 size, Axis y, Axis z) {
  return __r600_texture_load(resource, addressed(at.x, size.x, sampler, kTexels),
                             addressed(at.y, size.y, sampler, y),
                             addressed(at.z, size.z, sampler, z));
}

HELPER uint4 texel_at(uint resource, sampler_t sampler, float3 at, uint3 size, Axis y, Axis z) {
  const uint slot = __r600_sampler_slot(sampler);
  at = (float3)(coordinate(at.x, size.x, sampler, kTexels), coordinate(at.y, size.y, sampler, y),
                z == kUnused ? 0 : coordinate(at.z, size.z, sampler, z));
  return is_normalized(sampler) ? __r600_texture_sample(resource, slot, 1, at.x, at.y, at.z)
                                : __r600_texture_sample(resource, slot, 0, at.x, at.y, at.z);
}

// Without a sampler, only a layer is clamped.
HELPER uint4 texel_at(uint resource, int3 at, uint3 size, Axis y, Axis z) {
  const int3 layer = clamp(at, (int3)0, as_int3(size - 1));
  return __r600_texture_load(resource, at.x, y == kLayers ? layer.y : at.y,
                             z == kLayers ? layer.z : at.z);
}

#define SAMPLING_READER(name, Result, one, Image, Coordinates, y, z)                          \
  BUILTIN Result name(read_only Image image, sampler_t sampler, Coordinates at) {             \
    const uint4 texel =                                                                       \
        texel_at(__r600_image_resource(image), sampler, padded(at), SIZE(image), y, z);       \
    return as_##Result(with_border_alpha(texel, sampler, RECORD(image, CHANNEL_ORDER), one)); \
  }

#define READERS_OF(name, Result, one, Image, Integers, Floats, y, z)                           \
  SAMPLING_READER(name, Result, one, Image, Integers, y, z)                                    \
  SAMPLING_READER(name, Result, one, Image, Floats, y, z)                                      \
  BUILTIN Result name(read_only Image image, Integers at) {                                    \
    return as_##Result(texel_at(__r600_image_resource(image), padded(at), SIZE(image), y, z)); \
  }

#define READERS(name, Result, one)                                               \
  READERS_OF(name, Result, one, image1d_t, int, float, kUnused, kUnused)         \
  READERS_OF(name, Result, one, image1d_array_t, int2, float2, kLayers, kUnused) \
  READERS_OF(name, Result, one, image2d_t, int2, float2, kTexels, kUnused)       \
  READERS_OF(name, Result, one, image2d_array_t, int4, float4, kTexels, kLayers) \
  READERS_OF(name, Result, one, image3d_t, int4, float4, kTexels, kTexels)
READERS(read_imagef, float4, ONE_FLOAT)
READERS(read_imagei, int4, 1)
READERS(read_imageui, uint4, 1)
