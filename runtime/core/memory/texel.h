#pragma once

#include <cstddef>
#include <vector>

#include "hardware/texture/image.h"

namespace r600cl::runtime {

// The bytes that write_image would store for a colour: four floats, or four integers for an integer
// format. The format is one of hw::image_formats().
std::vector<std::byte> pack_texel(hw::ImageFormat format, const void* colour);

}  // namespace r600cl::runtime
