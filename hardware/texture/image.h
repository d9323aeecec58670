// OpenCL's images and samplers in the texture unit's terms.
#pragma once

#include <span>

#include "hardware/texture/descriptors.h"
#include "hardware/texture/packing.h"

namespace r600cl::hw {

inline constexpr u32 kMaxImage2dSize = 16384;
inline constexpr u32 kMaxImage3dSize = 2048;

struct ImageFormat {
  u32 channel_order = 0;      // CL_R, CL_RGBA, ...
  u32 channel_data_type = 0;  // CL_UNORM_INT8, ...

  bool operator==(const ImageFormat&) const = default;
};

// Kernels can read and write all of these, in every type of image.
std::span<const ImageFormat> image_formats();

// Zero for a format that is not among them.
u32 texel_bytes(ImageFormat format);

// An image is linear and starts on a 256-byte block. Its rows lie this many bytes apart, and its
// slices `height` rows apart.
u32 image_row_pitch(u32 width, u32 bytes_per_texel);

// A depth of 1 makes it a 2D image. `address` is the offset in the buffer object. This and the next
// throw std::invalid_argument for a format that is not offered.
TextureResource image_resource(ImageFormat format, u32 width, u32 height, u32 depth, u64 address);
TexelPacking texel_packing(ImageFormat format);

// The border is always transparent black. Where OpenCL wants it opaque, read_image sees to that,
// as it depends on the image.
Sampler image_sampler(AddressMode mode, Filter filter);

}  // namespace r600cl::hw
