#include "runtime/api/memory/places.h"

#include <fmt/core.h>

#include "runtime/api/memory/checks.h"
#include "runtime/core/error.h"

namespace r600cl::runtime {

TransferSide checked_range(Buffer& buffer, u64 offset, u64 size) {
  if (!fits_within(offset, size, buffer.size())) {
    throw Error(CL_INVALID_VALUE, fmt::format("{} bytes at offset {} do not fit a buffer of {}",
                                              size, offset, buffer.size()));
  }
  return {buffer, {offset}};
}

Box checked_texels(const Image& image, const size_t* origin, const size_t* region) {
  Box box = checked_box(origin, region);
  for (size_t axis = 0; axis < 3; ++axis) {
    require(fits_within(box.origin[axis], box.size[axis], image.shape().size[axis]),
            CL_INVALID_VALUE, "the region reaches beyond the edge of the image");
  }
  box.origin[0] *= image.texel_bytes();
  box.size[0] *= image.texel_bytes();
  return box;
}

Command checked_copy(const Queue& queue, const TransferSide& from, const TransferSide& to,
                     const Extent& extent) {
  require(&from.memory.contents() != &to.memory.contents() ||
              !share_bytes(from.in_contents(), to.in_contents(), extent),
          CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  return copy_command(queue, from, to, extent);
}

}  // namespace r600cl::runtime
