// The types of image, and the kinds of argument that take them.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include <CL/cl.h>

#include "compiler/abi/program.h"

namespace r600cl::compiler {

// An image is read as a 2D or a 3D texture, unless it lies over a buffer. The layers of an array
// lie along the axis after the image's own, and the library keeps filtering from crossing them.
struct ImageType {
  std::string_view name;  // in OpenCL C
  cl_mem_object_type object_type;
  unsigned dimensions;
  bool is_array;
  ArgumentKind read;
  ArgumentKind written;

  constexpr unsigned axes() const { return dimensions + (is_array ? 1 : 0); }
};

inline constexpr auto kImageTypes = [] {
  using enum ArgumentKind;
  return std::to_array<ImageType>({
      {"image1d_t", CL_MEM_OBJECT_IMAGE1D, 1, false, ReadImage1D, WriteImage1D},
      {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, false, ReadImage1DBuffer,
       WriteImage1DBuffer},
      {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, true, ReadImage1DArray,
       WriteImage1DArray},
      {"image2d_t", CL_MEM_OBJECT_IMAGE2D, 2, false, ReadImage2D, WriteImage2D},
      {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, true, ReadImage2DArray,
       WriteImage2DArray},
      {"image3d_t", CL_MEM_OBJECT_IMAGE3D, 3, false, ReadImage3D, WriteImage3D},
  });
}();

// The type with this value in one of its fields, or null.
template <class Field>
constexpr const ImageType* find_image_type(Field ImageType::* field,
                                           std::type_identity_t<Field> value) {
  const auto* found = std::ranges::find(kImageTypes, value, field);
  return found != kImageTypes.end() ? found : nullptr;
}

// Null unless the argument is such an image.
constexpr const ImageType* read_image_type(ArgumentKind kind) {
  return find_image_type(&ImageType::read, kind);
}
constexpr const ImageType* written_image_type(ArgumentKind kind) {
  return find_image_type(&ImageType::written, kind);
}

inline bool is_read_image(const Argument& argument) {
  return read_image_type(argument.kind) != nullptr;
}
inline bool is_written_image(const Argument& argument) {
  return written_image_type(argument.kind) != nullptr;
}

// Whether the kernel reaches the argument by its address in the slab, not through the texture unit.
inline bool is_in_slab(const Argument& argument) {
  return argument.is_buffer() || is_written_image(argument) ||
         argument.kind == ArgumentKind::ReadImage1DBuffer;
}

}  // namespace r600cl::compiler
