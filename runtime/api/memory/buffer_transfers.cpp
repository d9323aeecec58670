#include <bit>

#include "runtime/api/enqueue.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory/checks.h"
#include "runtime/api/memory/places.h"

namespace r600cl::runtime {
namespace {

// One side of a Rect transfer.
struct Rect {
  Rect(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch)
      : box(checked_box(origin, region)),
        pitches(checked_pitches(box.extent(), row_pitch, slice_pitch, CL_INVALID_VALUE)) {}

  TransferSide in(Buffer& buffer) const {
    return {buffer, checked_place(box, pitches, buffer.size())};
  }
  Pitched in_host(const void* host) const { return checked_host_place(host, box, pitches); }

  Box box;
  Pitches pitches;
};

}  // namespace

extern "C" {

cl_int clEnqueueReadBuffer(cl_command_queue handle, cl_mem memory, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint wait_count, const cl_event* waits,
                           cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto buffer = checked_beside<Buffer>(queue, memory);
    const TransferSide from = checked_range(*buffer, offset, size);
    require(host != nullptr, CL_INVALID_VALUE, "the host pointer is NULL");
    check_host_may_read(*buffer);
    enqueue(queue, CL_COMMAND_READ_BUFFER, read_command(queue, from, host, {}, {size}),
            {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue handle, cl_mem memory, cl_bool blocking, size_t offset,
                            size_t size, const void* host, cl_uint wait_count,
                            const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto buffer = checked_beside<Buffer>(queue, memory);
    const TransferSide to = checked_range(*buffer, offset, size);
    require(host != nullptr, CL_INVALID_VALUE, "the host pointer is NULL");
    check_host_may_write(*buffer);
    enqueue(queue, CL_COMMAND_WRITE_BUFFER, write_command(queue, host, {}, to, {size}),
            {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue handle, cl_mem src, cl_mem dst, size_t src_offset,
                           size_t dst_offset, size_t size, cl_uint wait_count,
                           const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto source = checked_beside<Buffer>(queue, src);
    const auto destination = checked_beside<Buffer>(queue, dst);
    enqueue(queue, CL_COMMAND_COPY_BUFFER,
            checked_copy(queue, checked_range(*source, src_offset, size),
                         checked_range(*destination, dst_offset, size), {size}),
            {wait_count, waits, event});
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue handle, cl_mem memory, cl_bool blocking,
                               const size_t* buffer_origin, const size_t* host_origin,
                               const size_t* region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void* host, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto buffer = checked_beside<Buffer>(queue, memory);
    const Rect from(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch);
    const Rect to(host_origin, region, host_row_pitch, host_slice_pitch);
    check_host_may_read(*buffer);
    enqueue(queue, CL_COMMAND_READ_BUFFER_RECT,
            read_command(queue, from.in(*buffer), host, to.in_host(host), to.box.extent()),
            {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue handle, cl_mem memory, cl_bool blocking,
                                const size_t* buffer_origin, const size_t* host_origin,
                                const size_t* region, size_t buffer_row_pitch,
                                size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void* host, cl_uint wait_count,
                                const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto buffer = checked_beside<Buffer>(queue, memory);
    const Rect from(host_origin, region, host_row_pitch, host_slice_pitch);
    const Rect to(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch);
    check_host_may_write(*buffer);
    enqueue(queue, CL_COMMAND_WRITE_BUFFER_RECT,
            write_command(queue, host, from.in_host(host), to.in(*buffer), to.box.extent()),
            {wait_count, waits, event, blocking});
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue handle, cl_mem src, cl_mem dst,
                               const size_t* src_origin, const size_t* dst_origin,
                               const size_t* region, size_t src_row_pitch, size_t src_slice_pitch,
                               size_t dst_row_pitch, size_t dst_slice_pitch, cl_uint wait_count,
                               const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto source = checked_beside<Buffer>(queue, src);
    const auto destination = checked_beside<Buffer>(queue, dst);
    const Rect from(src_origin, region, src_row_pitch, src_slice_pitch);
    const Rect to(dst_origin, region, dst_row_pitch, dst_slice_pitch);
    require(
        src != dst || from.pitches.row == to.pitches.row || from.pitches.slice == to.pitches.slice,
        CL_INVALID_VALUE, "a copy within one buffer has different pitches on its two sides");
    enqueue(queue, CL_COMMAND_COPY_BUFFER_RECT,
            checked_copy(queue, from.in(*source), to.in(*destination), to.box.extent()),
            {wait_count, waits, event});
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue handle, cl_mem memory, const void* pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto buffer = checked_beside<Buffer>(queue, memory);
    require(
        pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= kMaxPatternBytes,
        CL_INVALID_VALUE, "a pattern has 1, 2, 4, 8, 16, 32, 64 or 128 bytes");
    require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
            "the offset and the size must be multiples of the pattern's size");
    const auto* bytes = static_cast<const std::byte*>(pattern);
    enqueue(queue, CL_COMMAND_FILL_BUFFER,
            fill_command(queue, {bytes, bytes + pattern_size}, checked_range(*buffer, offset, size),
                         {size}),
            {wait_count, waits, event});
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
