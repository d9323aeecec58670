// Where in a buffer or an image a transfer or a map lies, as a program says it.
#pragma once

#include "runtime/core/memory/image.h"
#include "runtime/core/queue/transfers.h"

namespace r600cl::runtime {

// These throw unless all of it is inside the object.
TransferSide checked_range(Buffer& buffer, u64 offset, u64 size);
Box checked_texels(const Image& image, const size_t* origin, const size_t* region);  // in bytes

inline TransferSide place_in(Image& image, const Box& box) {
  return {image, place(box, image.device_pitches())};
}

// Throws if the two sides have a byte in common, also through sub-buffers.
Command checked_copy(const Queue& queue, const TransferSide& from, const TransferSide& to,
                     const Extent& extent);

}  // namespace r600cl::runtime
