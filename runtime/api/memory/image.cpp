#include "runtime/core/memory/image.h"

#include <fmt/core.h>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory/checks.h"

namespace r600cl::runtime {
namespace {

// Whether OpenCL allows the pair at all.
bool is_valid(const cl_image_format& format) {
  const cl_channel_type type = format.image_channel_data_type;
  if (type == CL_UNORM_INT_101010_2) return format.image_channel_order == CL_RGBA;
  if (type < CL_SNORM_INT8 || type > CL_FLOAT) return false;
  const bool packed = type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;
  const bool integer = type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32;
  switch (format.image_channel_order) {
    case CL_R:
    case CL_Rx:
    case CL_A:
    case CL_RG:
    case CL_RGx:
    case CL_RA:
    case CL_RGBA: return !packed;
    case CL_INTENSITY:
    case CL_LUMINANCE: return !packed && !integer;
    case CL_RGB:
    case CL_RGBx: return packed;
    case CL_DEPTH: return type == CL_UNORM_INT16 || type == CL_FLOAT;
    case CL_sRGB:
    case CL_sRGBx:
    case CL_sRGBA:
    case CL_sBGRA: return type == CL_UNORM_INT8;
    case CL_ABGR:
    case CL_ARGB:
    case CL_BGRA:
      return type == CL_UNORM_INT8 || type == CL_SNORM_INT8 || type == CL_SIGNED_INT8 ||
             type == CL_UNSIGNED_INT8;
    default: return false;
  }
}

hw::ImageFormat checked_format(const cl_image_format* given) {
  require(given != nullptr && is_valid(*given), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the image format is NULL, or not one of OpenCL's");
  const hw::ImageFormat format{given->image_channel_order, given->image_channel_data_type};
  require(hw::texel_bytes(format) != 0, CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "the image format is not among those of clGetSupportedImageFormats");
  return format;
}

const compiler::ImageType* image_type(cl_mem_object_type type) {
  return compiler::find_image_type(&compiler::ImageType::object_type, type);
}

Image::Shape checked_shape(const cl_image_format* format, const cl_image_desc& given) {
  Image::Shape shape{*image_type(given.image_type), checked_format(format)};
  const auto set = [&](unsigned axis, u64 size, u64 most, const char* what) {
    if (size == 0 || size > most) {
      throw Error(CL_INVALID_IMAGE_SIZE,
                  fmt::format("the {} of this image is from 1 to {}, not {}", what, most, size));
    }
    shape.size[axis] = size;
  };
  const unsigned dimensions = shape.type.dimensions;
  const u64 side = dimensions == 3 ? hw::kMaxImage3dSize : hw::kMaxImage2dSize;
  const bool over_buffer = given.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  set(0, given.image_width, over_buffer ? kMaxBufferImageTexels : side, "width");
  if (dimensions > 1) set(1, given.image_height, side, "height");
  if (dimensions > 2) set(2, given.image_depth, side, "depth");
  if (shape.type.is_array) set(dimensions, given.image_array_size, kMaxImageLayers, "array size");
  return shape;
}

Pitches checked_host_pitches(const Image::Shape& shape, const void* host,
                             const cl_image_desc& given, cl_int error) {
  const size_t row_pitch = given.image_row_pitch;
  const size_t slice_pitch =
      shape.type.is_array || shape.type.dimensions == 3 ? given.image_slice_pitch : 0;
  require(host != nullptr || (row_pitch == 0 && slice_pitch == 0), error,
          "there are pitches but no host pointer");
  const Extent extent = shape.extent();
  const Pitches pitches =
      checked_image_pitches(given.image_type, extent, row_pitch, slice_pitch, error);
  require(pitches.row % hw::texel_bytes(shape.format) == 0 && pitches.slice % pitches.row == 0,
          error, "a row pitch holds whole texels, and a slice pitch whole rows");
  require(pitches.slice <= PTRDIFF_MAX / extent.slices, error,
          "the pitches are larger than any memory");
  return pitches;
}

Ref<Image> create_over_buffer(Context& context, cl_mem_flags flags, const Image::Shape& shape,
                              cl_mem handle) {
  const Ref<Memory> buffer = find<Memory>(handle);
  require(buffer && Buffer::matches(*buffer) && &buffer->context() == &context,
          CL_INVALID_IMAGE_DESCRIPTOR, "the image needs a buffer of its context");
  require(shape.extent().bytes() <= buffer->size(), CL_INVALID_IMAGE_DESCRIPTOR,
          "the image is larger than its buffer");
  return make<Image>(static_cast<Buffer&>(*buffer), inherited_flags(buffer->flags(), flags), shape);
}

// The calls of OpenCL 1.1 and the later ones differ in their error for bad pitches.
Ref<Image> create_image(Context& context, cl_mem_flags flags, const cl_image_format* format,
                        const cl_image_desc& given, void* host,
                        cl_int pitch_error = CL_INVALID_IMAGE_SIZE) {
  check_flags(flags);
  const Image::Shape shape = checked_shape(format, given);
  check_host_pointer(flags, host);
  if (given.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    return create_over_buffer(context, flags, shape, given.buffer);
  const Pitches pitches = checked_host_pitches(shape, host, given, pitch_error);
  require(shape.extent().bytes() <= context.largest_allocation(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image is larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  const u64 row_pitch =
      given.image_row_pitch != 0 ? given.image_row_pitch : shape.extent().row_bytes;
  return make<Image>(context, flags, shape, host, pitches, row_pitch);
}

Ref<Image> create_described(Context& context, cl_mem_flags flags, const cl_image_format* format,
                            const cl_image_desc* given, void* host) {
  require(given != nullptr && image_type(given->image_type) != nullptr, CL_INVALID_IMAGE_DESCRIPTOR,
          "the description is NULL, or not of a type of image");
  require(given->num_mip_levels == 0 && given->num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "the device has no mipmaps and no multisampling");
  require(given->buffer == nullptr || given->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER,
          given->image_type == CL_MEM_OBJECT_IMAGE2D ? CL_INVALID_OPERATION
                                                     : CL_INVALID_IMAGE_DESCRIPTOR,
          "only a CL_MEM_OBJECT_IMAGE1D_BUFFER can lie over a buffer");
  return create_image(context, flags, format, *given, host, CL_INVALID_IMAGE_DESCRIPTOR);
}

}  // namespace

extern "C" {

cl_mem clCreateImage2D(cl_context handle, cl_mem_flags flags, const cl_image_format* format,
                       size_t width, size_t height, size_t row_pitch, void* host,
                       cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    return create_image(context, flags, format,
                        {.image_type = CL_MEM_OBJECT_IMAGE2D,
                         .image_width = width,
                         .image_height = height,
                         .image_row_pitch = row_pitch},
                        host);
  });
}

cl_mem clCreateImage3D(cl_context handle, cl_mem_flags flags, const cl_image_format* format,
                       size_t width, size_t height, size_t depth, size_t row_pitch,
                       size_t slice_pitch, void* host, cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "this call makes images of at least two slices");
    return create_image(context, flags, format,
                        {.image_type = CL_MEM_OBJECT_IMAGE3D,
                         .image_width = width,
                         .image_height = height,
                         .image_depth = depth,
                         .image_row_pitch = row_pitch,
                         .image_slice_pitch = slice_pitch},
                        host);
  });
}

cl_mem clCreateImage(cl_context handle, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    return create_described(context, flags, format, description, host);
  });
}

cl_mem clCreateImageWithProperties(cl_context handle, const cl_mem_properties* list,
                                   cl_mem_flags flags, const cl_image_format* format,
                                   const cl_image_desc* description, void* host,
                                   cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    std::vector<cl_properties> properties = checked_memory_properties(list);
    Ref<Image> image = create_described(context, flags, format, description, host);
    image->set_property_list(std::move(properties));
    return image;
  });
}

cl_int clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint num_entries, cl_image_format* formats,
                                  cl_uint* num_formats) {
  return with<Context>(handle, [&](Context&) {
    check_flags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
    require(image_type(type) != nullptr, CL_INVALID_VALUE, "that is not a type of image");
    require(formats == nullptr || num_entries != 0, CL_INVALID_VALUE,
            "there is no place for the answer");
    const auto all = (flags & CL_MEM_KERNEL_READ_AND_WRITE) == 0
                         ? hw::image_formats()
                         : std::span<const hw::ImageFormat>();
    for (size_t i = 0; formats != nullptr && i < num_entries && i < all.size(); ++i) {
      formats[i] = {all[i].channel_order, all[i].channel_data_type};
    }
    if (num_formats != nullptr) *num_formats = all.size();
  });
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info name, size_t size, void* value,
                      size_t* size_ret) {
  return with<Image>(handle, [&](Image& image) {
    const Answer answer(size, value, size_ret);
    const Image::Shape& shape = image.shape();
    const unsigned dimensions = shape.type.dimensions;
    switch (name) {
      case CL_IMAGE_FORMAT:
        return answer.as<cl_image_format>(
            {shape.format.channel_order, shape.format.channel_data_type});
      case CL_IMAGE_ELEMENT_SIZE: return answer.as<size_t>(image.texel_bytes());
      case CL_IMAGE_ROW_PITCH: return answer.as<size_t>(image.host_row_pitch());
      case CL_IMAGE_SLICE_PITCH: return answer.as<size_t>(image.host_slice_pitch());
      case CL_IMAGE_WIDTH: return answer.as<size_t>(shape.size[0]);
      case CL_IMAGE_HEIGHT: return answer.as<size_t>(dimensions > 1 ? shape.size[1] : 0);
      case CL_IMAGE_DEPTH: return answer.as<size_t>(dimensions > 2 ? shape.size[2] : 0);
      case CL_IMAGE_ARRAY_SIZE:
        return answer.as<size_t>(shape.type.is_array ? shape.size[dimensions] : 0);
      case CL_IMAGE_BUFFER:
        return answer.as<cl_mem>(image.parent() ? image.parent()->handle() : nullptr);
      case CL_IMAGE_NUM_MIP_LEVELS:
      case CL_IMAGE_NUM_SAMPLES: return answer.as<cl_uint>(0);
      default: Answer::unknown();
    }
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
