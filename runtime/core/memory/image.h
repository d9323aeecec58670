#pragma once

#include <CL/cl.h>

#include "compiler/abi/abi.h"
#include "hardware/texture/image.h"
#include "runtime/core/memory/memory.h"

namespace r600cl::runtime {

class Image : public Memory {
 public:
  struct Shape {
    cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D;
    hw::ImageFormat format;
    Triple size{1, 1, 1};  // in texels
  };

  Image(Context& context, cl_mem_flags flags, const Shape& shape, void* host_pointer,
        const Pitches& host_pitches);

  static bool matches(const Memory& memory) { return !Buffer::matches(memory); }

  const Shape& shape() const { return shape_; }
  bool is_3d() const { return shape_.type == CL_MEM_OBJECT_IMAGE3D; }
  u32 texel_bytes() const { return texel_bytes_; }

  // As a kernel sees it.
  compiler::ImageRecord record() const;

 private:
  Shape shape_;
  u32 texel_bytes_;
};

}  // namespace r600cl::runtime
