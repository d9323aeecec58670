#include "runtime/core/memory/image.h"

#include <fmt/core.h>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory_checks.h"

namespace r600cl::runtime {
namespace {

// Whether OpenCL 1.1 allows the pair at all.
bool is_valid(const cl_image_format& format) {
  const cl_channel_type type = format.image_channel_data_type;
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

void check_size(const Image::Shape& shape) {
  const bool is_3d = shape.type == CL_MEM_OBJECT_IMAGE3D;
  const u64 most = is_3d ? hw::kMaxImage3dSize : hw::kMaxImage2dSize;
  for (const u64 size : shape.size) {
    if (size == 0 || size > most) {
      throw Error(CL_INVALID_IMAGE_SIZE,
                  fmt::format("a side of this image has from 1 to {} texels, not {}", most, size));
    }
  }
}

Pitches checked_host_pitches(const Image::Shape& shape, const void* host, size_t row_pitch,
                             size_t slice_pitch) {
  require(host != nullptr || (row_pitch == 0 && slice_pitch == 0), CL_INVALID_IMAGE_SIZE,
          "there are pitches but no host pointer");
  const u32 texel_bytes = hw::texel_bytes(shape.format);
  const Extent extent{shape.size[0] * texel_bytes, shape.size[1], shape.size[2]};
  const Pitches pitches = checked_pitches(extent, row_pitch, slice_pitch, CL_INVALID_IMAGE_SIZE);
  require(pitches.row % texel_bytes == 0 && pitches.slice % pitches.row == 0, CL_INVALID_IMAGE_SIZE,
          "a row pitch holds whole texels, and a slice pitch whole rows");
  require(pitches.slice <= PTRDIFF_MAX / extent.slices, CL_INVALID_IMAGE_SIZE,
          "the pitches are larger than any memory");
  return pitches;
}

Ref<Image> create_image(Context& context, cl_mem_flags flags, const cl_image_format* format,
                        const cl_image_desc& given, void* host) {
  check_flags(flags);
  const bool is_3d = given.image_type == CL_MEM_OBJECT_IMAGE3D;
  const Image::Shape shape{given.image_type,
                           checked_format(format),
                           {given.image_width, given.image_height, is_3d ? given.image_depth : 1}};
  check_size(shape);
  check_host_pointer(flags, host);
  const Pitches pitches =
      checked_host_pitches(shape, host, given.image_row_pitch, is_3d ? given.image_slice_pitch : 0);
  const auto [width, height, depth] = shape.size;
  require(width * height * depth * hw::texel_bytes(shape.format) <= context.largest_allocation(),
          CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image is larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  return make<Image>(context, flags, shape, host, pitches);
}

bool is_later_image_type(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D_ARRAY && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

bool is_image_type(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE3D;
}

const cl_image_desc& checked_description(const cl_image_desc* description) {
  require(description != nullptr && is_image_type(description->image_type) &&
              description->num_mip_levels == 0 && description->num_samples == 0 &&
              description->buffer == nullptr,
          CL_INVALID_IMAGE_DESCRIPTOR, "the device has plain 2D and 3D images only");
  return *description;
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

// From OpenCL 1.2, for the images of 1.1.
cl_mem clCreateImage(cl_context handle, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    return create_image(context, flags, format, checked_description(description), host);
  });
}

cl_mem clCreateImageWithProperties(cl_context handle, const cl_mem_properties* list,
                                   cl_mem_flags flags, const cl_image_format* format,
                                   const cl_image_desc* description, void* host,
                                   cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    std::vector<cl_properties> properties = checked_memory_properties(list);
    Ref<Image> image = create_image(context, flags, format, checked_description(description), host);
    image->set_property_list(std::move(properties));
    return image;
  });
}

cl_int clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint num_entries, cl_image_format* formats,
                                  cl_uint* num_formats) {
  return with<Context>(handle, [&](Context&) {
    check_flags(flags);
    require(is_image_type(type) || is_later_image_type(type), CL_INVALID_VALUE,
            "that is not a type of image");
    require(formats == nullptr || num_entries != 0, CL_INVALID_VALUE,
            "there is no place for the answer");
    const auto all = is_image_type(type) ? hw::image_formats() : std::span<const hw::ImageFormat>();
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
    switch (name) {
      case CL_IMAGE_FORMAT:
        return answer.as<cl_image_format>(
            {shape.format.channel_order, shape.format.channel_data_type});
      case CL_IMAGE_ELEMENT_SIZE: return answer.as<size_t>(image.texel_bytes());
      case CL_IMAGE_ROW_PITCH: return answer.as<size_t>(image.host_pitches().row);
      case CL_IMAGE_SLICE_PITCH:
        return answer.as<size_t>(image.is_3d() ? image.host_pitches().slice : 0);
      case CL_IMAGE_WIDTH: return answer.as<size_t>(shape.size[0]);
      case CL_IMAGE_HEIGHT: return answer.as<size_t>(shape.size[1]);
      case CL_IMAGE_DEPTH: return answer.as<size_t>(image.is_3d() ? shape.size[2] : 0);
      // The rest of what clCreateImage takes.
      case CL_IMAGE_ARRAY_SIZE: return answer.as<size_t>(0);
      case CL_IMAGE_BUFFER: return answer.as<cl_mem>(nullptr);
      case CL_IMAGE_NUM_MIP_LEVELS:
      case CL_IMAGE_NUM_SAMPLES: return answer.as<cl_uint>(0);
      default: Answer::unknown();
    }
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
