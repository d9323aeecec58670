#include "compiler/library/images/record.h"

#define QUERIES(Image)                                                                      \
  BUILTIN int get_image_width(Image image) { return RECORD(image, WIDTH); }                 \
  BUILTIN int get_image_height(Image image) { return RECORD(image, HEIGHT); }               \
  BUILTIN int get_image_channel_order(Image image) { return RECORD(image, CHANNEL_ORDER); } \
  BUILTIN int get_image_channel_data_type(Image image) { return RECORD(image, CHANNEL_DATA_TYPE); }
QUERIES(read_only image2d_t)
QUERIES(write_only image2d_t)
QUERIES(read_only image3d_t)

BUILTIN int get_image_depth(read_only image3d_t image) { return RECORD(image, DEPTH); }

BUILTIN int2 get_image_dim(read_only image2d_t image) {
  return (int2)(get_image_width(image), get_image_height(image));
}
BUILTIN int2 get_image_dim(write_only image2d_t image) {
  return (int2)(get_image_width(image), get_image_height(image));
}
BUILTIN int4 get_image_dim(read_only image3d_t image) {
  return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0);
}
