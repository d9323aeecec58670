#include "runtime/core/memory/image.h"

namespace r600cl::runtime {
namespace {

Memory::Description describe(cl_mem_flags flags, const Image::Shape& shape, void* host_pointer,
                             const Pitches& host_pitches) {
  const u64 row_pitch =
      hw::image_row_pitch(static_cast<u32>(shape.size[0]), hw::texel_bytes(shape.format));
  return {.type = shape.type.object_type,
          .flags = flags,
          .extent = shape.extent(),
          .device_pitches = {row_pitch, row_pitch * shape.size[1]},
          .host_pointer = host_pointer,
          .host_pitches = host_pitches};
}

}  // namespace

Image::Image(Context& context, cl_mem_flags flags, const Shape& shape, void* host_pointer,
             const Pitches& host_pitches, u64 row_pitch)
    : Memory(context, describe(flags, shape, host_pointer, host_pitches)),
      shape_(shape),
      texel_bytes_(hw::texel_bytes(shape.format)),
      host_row_pitch_(row_pitch) {}

Image::Image(Buffer& buffer, cl_mem_flags flags, const Shape& shape)
    : Memory(buffer, 0,
             describe(flags, shape, nullptr, {shape.extent().row_bytes, shape.extent().row_bytes})),
      shape_(shape),
      texel_bytes_(hw::texel_bytes(shape.format)),
      host_row_pitch_(shape.extent().row_bytes) {}

u64 Image::slice_pitch(const Pitches& pitches) const {
  if (type() == CL_MEM_OBJECT_IMAGE1D_ARRAY) return pitches.row;
  return shape_.type.axes() == 3 ? pitches.slice : 0;
}

compiler::ImageRecord Image::record() const {
  return {.width = static_cast<u32>(shape_.size[0]),
          .height = static_cast<u32>(shape_.size[1]),
          .depth = static_cast<u32>(shape_.size[2]),
          .texel_bytes = texel_bytes_,
          .channel_order = shape_.format.channel_order,
          .channel_data_type = shape_.format.channel_data_type,
          .base = static_cast<u32>(origin()),
          .row_pitch = static_cast<u32>(device_pitches().row)};
}

}  // namespace r600cl::runtime
