// What a kernel knows of an image argument.
#pragma once

#include "compiler/library/math/floats.h"

#define RECORD(image, field) __r600_parameter(__r600_image_record(image) + IMAGE_##field)
