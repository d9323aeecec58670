#pragma once

#include <CL/cl.h>

#include "compiler/abi/abi.h"
#include "compiler/abi/image_types.h"
#include "hardware/texture/image.h"
#include "runtime/core/memory/memory.h"

namespace r600cl::runtime {

inline constexpr u32 kMaxImageLayers = hw::kMaxImage3dSize;
inline constexpr u32 kMaxBufferImageTexels = 1 << 24;  // kernels multiply an index in 24 bits

class Image : public Memory {
 public:
  struct Shape {
    compiler::ImageType type;
    hw::ImageFormat format;
    Triple size{1, 1, 1};  // in texels, and then the layers of an array

    Extent extent() const { return {size[0] * hw::texel_bytes(format), size[1], size[2]}; }
  };

  // In `host_pitches` the layers of a 1D array are rows; `row_pitch` is as the API tells it.
  Image(Context& context, cl_mem_flags flags, const Shape& shape, void* host_pointer,
        const Pitches& host_pitches, u64 row_pitch);
  Image(Buffer& buffer, cl_mem_flags flags, const Shape& shape);

  static bool matches(const Memory& memory) { return !Buffer::matches(memory); }

  const Shape& shape() const { return shape_; }
  u32 texel_bytes() const { return texel_bytes_; }
  u64 host_row_pitch() const { return host_row_pitch_; }

  // As the API tells it: from one slice or layer to the next, or 0 if there are none.
  u64 slice_pitch(const Pitches& pitches) const;
  u64 host_slice_pitch() const { return slice_pitch(host_pitches()); }

  // As a kernel sees it.
  compiler::ImageRecord record() const;

 private:
  Shape shape_;
  u32 texel_bytes_;
  u64 host_row_pitch_;
};

}  // namespace r600cl::runtime
