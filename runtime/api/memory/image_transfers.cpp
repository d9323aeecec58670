#include "runtime/api/enqueue.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory/checks.h"
#include "runtime/api/memory/places.h"
#include "runtime/core/memory/texel.h"

namespace r600cl::runtime {
namespace {

Pitched host_side(const Image& image, const void* host, const Box& box, size_t row_pitch,
                  size_t slice_pitch) {
  require(image.host_slice_pitch() != 0 || slice_pitch == 0, CL_INVALID_VALUE,
          "a 1D or 2D image has no slice pitch");
  const Pitches pitches =
      checked_image_pitches(image.type(), box.extent(), row_pitch, slice_pitch, CL_INVALID_VALUE);
  return checked_host_place(host, {.size = box.size}, pitches);
}

// In a buffer, texels are tightly packed.
TransferSide buffer_side(Buffer& buffer, size_t offset, const Image& image, const Extent& extent) {
  require(image.parent() != &buffer, CL_INVALID_MEM_OBJECT, "the image lies over that very buffer");
  checked_range(buffer, offset, extent.bytes());
  return {buffer, Pitched::packed(extent, offset)};
}

}  // namespace

extern "C" {

cl_int clEnqueueReadImage(cl_command_queue handle, cl_mem memory, cl_bool blocking,
                          const size_t* origin, const size_t* region, size_t row_pitch,
                          size_t slice_pitch, void* host, cl_uint wait_count, const cl_event* waits,
                          cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto image = checked_beside<Image>(queue, memory);
    const Box box = checked_texels(*image, origin, region);
    const Pitched to = host_side(*image, host, box, row_pitch, slice_pitch);
    check_host_may_read(*image);
    enqueue(queue, CL_COMMAND_READ_IMAGE,
            read_command(queue, place_in(*image, box), host, to, box.extent()),
            {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueWriteImage(cl_command_queue handle, cl_mem memory, cl_bool blocking,
                           const size_t* origin, const size_t* region, size_t row_pitch,
                           size_t slice_pitch, const void* host, cl_uint wait_count,
                           const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto image = checked_beside<Image>(queue, memory);
    const Box box = checked_texels(*image, origin, region);
    const Pitched from = host_side(*image, host, box, row_pitch, slice_pitch);
    check_host_may_write(*image);
    enqueue(queue, CL_COMMAND_WRITE_IMAGE,
            write_command(queue, host, from, place_in(*image, box), box.extent()),
            {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueCopyImage(cl_command_queue handle, cl_mem src, cl_mem dst, const size_t* src_origin,
                          const size_t* dst_origin, const size_t* region, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto source = checked_beside<Image>(queue, src);
    const auto destination = checked_beside<Image>(queue, dst);
    require(source->shape().format == destination->shape().format, CL_IMAGE_FORMAT_MISMATCH,
            "the images differ in format");
    const Box from = checked_texels(*source, src_origin, region);
    const Box to = checked_texels(*destination, dst_origin, region);
    enqueue(queue, CL_COMMAND_COPY_IMAGE,
            checked_copy(queue, place_in(*source, from), place_in(*destination, to), to.extent()),
            {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue handle, cl_mem src, cl_mem dst,
                                  const size_t* origin, const size_t* region, size_t offset,
                                  cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto image = checked_beside<Image>(queue, src);
    const auto buffer = checked_beside<Buffer>(queue, dst);
    const Box box = checked_texels(*image, origin, region);
    const TransferSide to = buffer_side(*buffer, offset, *image, box.extent());
    enqueue(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER,
            checked_copy(queue, place_in(*image, box), to, box.extent()),
            {wait_count, waits, event});
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue handle, cl_mem src, cl_mem dst, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint wait_count,
                                  const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto buffer = checked_beside<Buffer>(queue, src);
    const auto image = checked_beside<Image>(queue, dst);
    const Box box = checked_texels(*image, origin, region);
    const TransferSide from = buffer_side(*buffer, offset, *image, box.extent());
    enqueue(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE,
            checked_copy(queue, from, place_in(*image, box), box.extent()),
            {wait_count, waits, event});
  });
}

cl_int clEnqueueFillImage(cl_command_queue handle, cl_mem memory, const void* colour,
                          const size_t* origin, const size_t* region, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto image = checked_beside<Image>(queue, memory);
    require(colour != nullptr, CL_INVALID_VALUE, "the colour is NULL");
    const Box box = checked_texels(*image, origin, region);
    enqueue(queue, CL_COMMAND_FILL_IMAGE,
            fill_command(queue, pack_texel(image->shape().format, colour), place_in(*image, box),
                         box.extent()),
            {wait_count, waits, event});
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
