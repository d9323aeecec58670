#include "compiler/library/images/record.h"

#define QUERY(Result, name, Image, value)                      \
  BUILTIN Result name(read_only Image image) { return value; } \
  BUILTIN Result name(write_only Image image) { return value; }

#define LINE_QUERIES(Image)                                                \
  QUERY(int, get_image_width, Image, RECORD(image, WIDTH))                 \
  QUERY(int, get_image_channel_order, Image, RECORD(image, CHANNEL_ORDER)) \
  QUERY(int, get_image_channel_data_type, Image, RECORD(image, CHANNEL_DATA_TYPE))
LINE_QUERIES(image1d_t)
LINE_QUERIES(image1d_buffer_t)
LINE_QUERIES(image1d_array_t)
LINE_QUERIES(image2d_t)
LINE_QUERIES(image2d_array_t)
LINE_QUERIES(image3d_t)

QUERY(int, get_image_height, image2d_t, RECORD(image, HEIGHT))
QUERY(int, get_image_height, image2d_array_t, RECORD(image, HEIGHT))
QUERY(int, get_image_height, image3d_t, RECORD(image, HEIGHT))
QUERY(int, get_image_depth, image3d_t, RECORD(image, DEPTH))

QUERY(int2, get_image_dim, image2d_t, as_int2(SIZE(image).xy))
QUERY(int2, get_image_dim, image2d_array_t, as_int2(SIZE(image).xy))
QUERY(int4, get_image_dim, image3d_t, (int4)(as_int3(SIZE(image)), 0))

QUERY(size_t, get_image_array_size, image1d_array_t, RECORD(image, HEIGHT))
QUERY(size_t, get_image_array_size, image2d_array_t, RECORD(image, DEPTH))
