#include "runtime/api/enqueue.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory/checks.h"
#include "runtime/api/memory/places.h"

namespace r600cl::runtime {
namespace {

// Flags of 0 are valid, and are taken to allow everything.
void check_map_flags(const Memory& memory, cl_map_flags flags) {
  constexpr cl_map_flags kReadWrite = CL_MAP_READ | CL_MAP_WRITE;
  require((flags & ~kReadWrite) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE,
          "the map flags are not valid");
  if ((flags & CL_MAP_READ) != 0) check_host_may_read(memory);
  if ((flags & ~CL_MAP_READ) != 0) check_host_may_write(memory);
}

void* enqueue_map(Queue& queue, cl_command_type type, Memory& memory, const Box& box,
                  cl_map_flags flags, const Ordering& ordering) {
  check_map_flags(memory, flags);
  Map map = map_command(queue, memory, box, flags);
  map.mapping.begin()->second.mapped = enqueue(queue, type, std::move(map.command), ordering);
  memory.mappings().add(map.mapping);
  return map.pointer;
}

}  // namespace

extern "C" {

void* clEnqueueMapBuffer(cl_command_queue handle, cl_mem memory, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                         const cl_event* waits, cl_event* event, cl_int* errcode_ret) {
  void* pointer = nullptr;
  const cl_int error = with<Queue>(handle, [&](Queue& queue) {
    const auto buffer = checked_beside<Buffer>(queue, memory);
    require(size != 0, CL_INVALID_VALUE, "the size is zero");
    checked_range(*buffer, offset, size);
    pointer = enqueue_map(queue, CL_COMMAND_MAP_BUFFER, *buffer, {{offset, 0, 0}, {size, 1, 1}},
                          flags, {wait_count, waits, event, blocking});
  });
  set_error(errcode_ret, error);
  return pointer;
}

void* clEnqueueMapImage(cl_command_queue handle, cl_mem memory, cl_bool blocking,
                        cl_map_flags flags, const size_t* origin, const size_t* region,
                        size_t* row_pitch, size_t* slice_pitch, cl_uint wait_count,
                        const cl_event* waits, cl_event* event, cl_int* errcode_ret) {
  void* pointer = nullptr;
  const cl_int error = with<Queue>(handle, [&](Queue& queue) {
    const auto image = checked_beside<Image>(queue, memory);
    const Box box = checked_texels(*image, origin, region);
    require(row_pitch != nullptr && (slice_pitch != nullptr || image->host_slice_pitch() == 0),
            CL_INVALID_VALUE, "there is no place for the pitches");
    pointer = enqueue_map(queue, CL_COMMAND_MAP_IMAGE, *image, box, flags,
                          {wait_count, waits, event, blocking});
    *row_pitch = image->map_pitches().row;
    if (slice_pitch != nullptr) *slice_pitch = image->slice_pitch(image->map_pitches());
  });
  set_error(errcode_ret, error);
  return pointer;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue handle, cl_mem memory_handle, void* pointer,
                               cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    const auto memory = checked_beside<Memory>(queue, memory_handle);
    Mappings::Unmapped unmapped = memory->mappings().remove(pointer);
    require(!unmapped.removed.empty(), CL_INVALID_VALUE,
            "the pointer is not a live map of this memory object");
    try {
      enqueue(queue, CL_COMMAND_UNMAP_MEM_OBJECT, unmap_command(queue, *memory, unmapped),
              {wait_count, waits, event});
    } catch (...) {
      memory->mappings().add(unmapped.removed);
      throw;
    }
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
