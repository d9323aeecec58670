#include "compiler/abi/offsets.h"

#include <cstddef>

#include "compiler/abi/abi.h"

namespace r600cl::compiler {
namespace {

using Dimension = LaunchHeader::Dimension;
using hw::TexelPacking;

static_assert(offsetof(LaunchHeader, dimensions) == 0);
static_assert(LAUNCH_DIMENSION_BYTES == sizeof(Dimension));
static_assert(LAUNCH_LOCAL_SIZE == offsetof(Dimension, local_size));
static_assert(LAUNCH_FIRST_GLOBAL_ID == offsetof(Dimension, first_global_id));
static_assert(LAUNCH_FIRST_WORK_GROUP == offsetof(Dimension, first_work_group));
static_assert(LAUNCH_WORK_GROUP_COUNT == offsetof(Dimension, work_group_count));
static_assert(LAUNCH_GLOBAL_SIZE == offsetof(LaunchHeader, global_size));
static_assert(LAUNCH_WORK_DIM == offsetof(LaunchHeader, work_dim));
static_assert(LAUNCH_GLOBAL_OFFSET == offsetof(LaunchHeader, global_offset));

constexpr size_t kPacking = sizeof(ImageRecord);

static_assert(IMAGE_WIDTH == offsetof(ImageRecord, width));
static_assert(IMAGE_HEIGHT == offsetof(ImageRecord, height));
static_assert(IMAGE_DEPTH == offsetof(ImageRecord, depth));
static_assert(IMAGE_TEXEL_BYTES == offsetof(ImageRecord, texel_bytes));
static_assert(IMAGE_CHANNEL_ORDER == offsetof(ImageRecord, channel_order));
static_assert(IMAGE_CHANNEL_DATA_TYPE == offsetof(ImageRecord, channel_data_type));
static_assert(IMAGE_BASE == offsetof(ImageRecord, base));
static_assert(IMAGE_ROW_PITCH == offsetof(ImageRecord, row_pitch));
static_assert(IMAGE_RARE_TYPE == kPacking + offsetof(TexelPacking, rare_type));
static_assert(IMAGE_SCALE == kPacking + offsetof(TexelPacking, scale));
static_assert(IMAGE_LEAST == kPacking + offsetof(TexelPacking, least));
static_assert(IMAGE_MOST == kPacking + offsetof(TexelPacking, most));
static_assert(IMAGE_RED_ROTATION == kPacking + offsetof(TexelPacking, rotation));
static_assert(IMAGE_GREEN_ROTATION ==
              kPacking + offsetof(TexelPacking, rotation) + 1 * sizeof(u32));
static_assert(IMAGE_BLUE_ROTATION == kPacking + offsetof(TexelPacking, rotation) + 2 * sizeof(u32));
static_assert(IMAGE_ALPHA_ROTATION ==
              kPacking + offsetof(TexelPacking, rotation) + 3 * sizeof(u32));
static_assert(IMAGE_RED_IN_FIRST_PAIR == kPacking + offsetof(TexelPacking, red_in_first_pair));
static_assert(IMAGE_BLUE_IN_SECOND_PAIR == kPacking + offsetof(TexelPacking, blue_in_second_pair));
static_assert(IMAGE_FIRST_PAIR_IN_FIRST_DWORD ==
              kPacking + offsetof(TexelPacking, first_pair_in_first_dword));
static_assert(IMAGE_GREEN_IN_SECOND_DWORD ==
              kPacking + offsetof(TexelPacking, green_in_second_dword));

}  // namespace
}  // namespace r600cl::compiler
