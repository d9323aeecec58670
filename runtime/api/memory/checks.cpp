#include "runtime/api/memory/checks.h"

#include <bit>
#include <limits>

#include "runtime/api/properties.h"
#include "runtime/core/error.h"

namespace r600cl::runtime {

std::vector<cl_properties> checked_memory_properties(const cl_mem_properties* list) {
  return PropertyList(list, {}, CL_INVALID_PROPERTY).words();
}

void check_flags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccessFlags | kHostPointerFlags | kHostAccessFlags)) == 0,
          CL_INVALID_VALUE, "there is no such memory flag");
  const bool uses_and_allocates =
      (flags & CL_MEM_USE_HOST_PTR) != 0 && (flags & kHostPointerFlags) != CL_MEM_USE_HOST_PTR;
  require(std::popcount(flags & kKernelAccessFlags) <= 1 &&
              std::popcount(flags & kHostAccessFlags) <= 1 && !uses_and_allocates,
          CL_INVALID_VALUE, "the memory flags exclude each other");
}

cl_mem_flags inherited_flags(cl_mem_flags parent, cl_mem_flags flags) {
  check_flags(flags);
  require((flags & kHostPointerFlags) == 0, CL_INVALID_VALUE,
          "the object takes its host-pointer flags from its buffer");
  const auto narrowed = [&](cl_mem_flags mask, cl_mem_flags widest, cl_mem_flags narrowest) {
    const cl_mem_flags inherited = parent & mask;
    const cl_mem_flags own = flags & mask;
    require(own == 0 || own == inherited || own == narrowest || (inherited & ~widest) == 0,
            CL_INVALID_VALUE, "the object asks for access that its buffer forbids");
    return own != 0 ? own : inherited;
  };
  return narrowed(kKernelAccessFlags, CL_MEM_READ_WRITE, 0) |
         narrowed(kHostAccessFlags, 0, CL_MEM_HOST_NO_ACCESS) | (parent & kHostPointerFlags);
}

void check_host_pointer(cl_mem_flags flags, const void* host_pointer) {
  const bool wanted = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(wanted == (host_pointer != nullptr), CL_INVALID_HOST_PTR,
          "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only there");
}

void check_host_may_read(const Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_OPERATION, "the object's flags forbid the host to read it");
}

void check_host_may_write(const Memory& memory) {
  require((memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0,
          CL_INVALID_OPERATION, "the object's flags forbid the host to write it");
}

Box checked_box(const size_t* origin, const size_t* region) {
  require(origin != nullptr && region != nullptr, CL_INVALID_VALUE, "an origin or region is NULL");
  require(region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE,
          "the region is empty");
  return {{origin[0], origin[1], origin[2]}, {region[0], region[1], region[2]}};
}

Pitches checked_pitches(const Extent& extent, size_t row_pitch, size_t slice_pitch, cl_int error) {
  const u64 row = row_pitch != 0 ? row_pitch : extent.row_bytes;
  require(row >= extent.row_bytes, error, "the row pitch is less than a row");
  const std::optional<u64> least_slice = offset_of({0, extent.rows, 0}, {row, 0});
  require(least_slice && (slice_pitch == 0 || slice_pitch >= *least_slice), error,
          "the slice pitch is less than a slice");
  return {row, slice_pitch != 0 ? slice_pitch : *least_slice};
}

Pitches checked_image_pitches(cl_mem_object_type type, const Extent& extent, size_t row_pitch,
                              size_t slice_pitch, cl_int error) {
  if (type != CL_MEM_OBJECT_IMAGE1D_ARRAY)
    return checked_pitches(extent, row_pitch, slice_pitch, error);
  const u64 layer_pitch = checked_pitches({extent.row_bytes}, row_pitch, slice_pitch, error).slice;
  return checked_pitches(extent, layer_pitch, 0, error);
}

Pitched checked_place(const Box& box, const Pitches& pitches, u64 size) {
  const std::optional<u64> first = offset_of(box.origin, pitches);
  const std::optional<u64> span =
      offset_of({box.size[0], box.size[1] - 1, box.size[2] - 1}, pitches);
  require(first && span && fits_within(*first, *span, size), CL_INVALID_VALUE,
          "the region reaches beyond the end of its memory");
  return place(box, pitches);
}

Pitched checked_host_place(const void* host, const Box& box, const Pitches& pitches) {
  require(host != nullptr, CL_INVALID_VALUE, "the host pointer is NULL");
  // No object is larger than the largest difference of two pointers.
  return checked_place(box, pitches, std::numeric_limits<std::ptrdiff_t>::max());
}

}  // namespace r600cl::runtime
