#include "runtime/core/memory/image.h"

namespace r600cl::runtime {
namespace {

Memory::Description describe(cl_mem_flags flags, const Image::Shape& shape, void* host_pointer,
                             const Pitches& host_pitches) {
  const auto [width, height, depth] = shape.size;
  const u32 texel_bytes = hw::texel_bytes(shape.format);
  const u64 row_pitch = hw::image_row_pitch(static_cast<u32>(width), texel_bytes);
  return {.type = shape.type,
          .flags = flags,
          .extent = {width * texel_bytes, height, depth},
          .device_pitches = {row_pitch, row_pitch * height},
          .host_pointer = host_pointer,
          .host_pitches = host_pitches};
}

}  // namespace

Image::Image(Context& context, cl_mem_flags flags, const Shape& shape, void* host_pointer,
             const Pitches& host_pitches)
    : Memory(context, describe(flags, shape, host_pointer, host_pitches)),
      shape_(shape),
      texel_bytes_(hw::texel_bytes(shape.format)) {}

compiler::ImageRecord Image::record() const {
  return {.width = static_cast<u32>(shape_.size[0]),
          .height = static_cast<u32>(shape_.size[1]),
          .depth = static_cast<u32>(shape_.size[2]),
          .texel_bytes = texel_bytes_,
          .channel_order = shape_.format.channel_order,
          .channel_data_type = shape_.format.channel_data_type,
          .row_pitch = static_cast<u32>(device_pitches().row)};
}

}  // namespace r600cl::runtime
