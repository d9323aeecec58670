// What a kernel knows of an image argument.
#pragma once

#include "compiler/library/math/floats.h"

#define FIELD(record, field) __r600_parameter(record + IMAGE_##field)
#define RECORD(image, field) FIELD(__r600_image_record(image), field)
#define SIZE(image) ((uint3)(RECORD(image, WIDTH), RECORD(image, HEIGHT), RECORD(image, DEPTH)))

// The coordinates of any type of image, along three axes.
#define PADDED(Number)                                                 \
  HELPER Number##3 padded(Number at) { return (Number##3)(at, 0, 0); } \
  HELPER Number##3 padded(Number##2 at) { return (Number##3)(at, 0); } \
  HELPER Number##3 padded(Number##4 at) { return at.xyz; }
PADDED(int)
PADDED(float)
