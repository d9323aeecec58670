// The rules that buffers and images share.
#pragma once

#include <CL/cl.h>

#include "runtime/core/memory/memory.h"
#include "runtime/core/memory/region.h"

namespace r600cl::runtime {

inline constexpr cl_mem_flags kKernelAccessFlags =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags kHostPointerFlags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
inline constexpr cl_mem_flags kHostAccessFlags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

// No property of a memory object is known, so the list is NULL or empty.
std::vector<cl_properties> checked_memory_properties(const cl_mem_properties* list);

void check_flags(cl_mem_flags flags);
void check_host_pointer(cl_mem_flags flags, const void* host_pointer);
void check_host_may_read(const Memory& memory);
void check_host_may_write(const Memory& memory);

// A sub-buffer, or an image over a buffer, may narrow its parent's access, and inherits what it
// does not say.
cl_mem_flags inherited_flags(cl_mem_flags parent, cl_mem_flags flags);

// An origin, and a region, which must not be empty.
Box checked_box(const size_t* origin, const size_t* region);

// The pitches that a program gave for rows of this extent, where 0 means tightly packed. Throws
// `error` if they are too small.
Pitches checked_pitches(const Extent& extent, size_t row_pitch, size_t slice_pitch, cl_int error);

// Likewise. The layers of a 1D array are our rows, but the program gives their pitch as the
// slices'.
Pitches checked_image_pitches(cl_mem_object_type type, const Extent& extent, size_t row_pitch,
                              size_t slice_pitch, cl_int error);

// Where a box lies in memory of `size` bytes. Throws unless all of it is inside.
Pitched checked_place(const Box& box, const Pitches& pitches, u64 size);
Pitched checked_host_place(const void* host, const Box& box, const Pitches& pitches);

}  // namespace r600cl::runtime
