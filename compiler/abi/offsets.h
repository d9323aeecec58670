// Byte offsets in the structures of abi.h, for the built-in library, which cannot include C++.
// This file is both OpenCL C and C++, and offsets.cpp holds it to the structures.
#pragma once

// NOLINTBEGIN(performance-enum-size,readability-identifier-naming): these are C's enumerations

// The LaunchHeader starts with three Dimensions, to which the first five refer.
enum {
  LAUNCH_DIMENSION_BYTES = 16,
  LAUNCH_LOCAL_SIZE = 0,
  LAUNCH_FIRST_GLOBAL_ID = 4,
  LAUNCH_FIRST_WORK_GROUP = 8,
  LAUNCH_WORK_GROUP_COUNT = 12,
  LAUNCH_GLOBAL_SIZE = 48,
  LAUNCH_WORK_DIM = 60,
  LAUNCH_GLOBAL_OFFSET = 64,
};

// Use as __r600_parameter(__r600_image_record(image) + IMAGE_WIDTH).
enum {
  IMAGE_WIDTH = 0,
  IMAGE_HEIGHT = 4,
  IMAGE_DEPTH = 8,
  IMAGE_TEXEL_BYTES = 12,
  IMAGE_CHANNEL_ORDER = 16,
  IMAGE_CHANNEL_DATA_TYPE = 20,
  IMAGE_BASE = 24,
  IMAGE_ROW_PITCH = 28,
  IMAGE_RARE_TYPE = 32,  // from here on, a written image's hw::TexelPacking
  IMAGE_SCALE = 36,
  IMAGE_LEAST = 40,
  IMAGE_MOST = 44,
  IMAGE_RED_ROTATION = 48,
  IMAGE_GREEN_ROTATION = 52,
  IMAGE_BLUE_ROTATION = 56,
  IMAGE_ALPHA_ROTATION = 60,
  IMAGE_RED_IN_FIRST_PAIR = 64,
  IMAGE_BLUE_IN_SECOND_PAIR = 68,
  IMAGE_FIRST_PAIR_IN_FIRST_DWORD = 72,
  IMAGE_GREEN_IN_SECOND_DWORD = 76,
};

// NOLINTEND(performance-enum-size,readability-identifier-naming)
