#include "simulator/texture/typed_target.h"

#include <utility>

namespace r600cl::sim {
namespace {

namespace cb = hw::pm4::cb_color;
using hw::NumberFormat;
using hw::pm4::NumberType;

enum Word { kBase, kPitch, kSlice, kView, kInfo, kAttrib, kDim };
enum class ComponentSwap : u8 { Standard, Alternate };

ElementFormat element_format(u32 info_word) {
  const auto type = cb::kNumberType.as<NumberType>(info_word);
  const NumberFormat number = type <= NumberType::Snorm     ? NumberFormat::Normalized
                              : type <= NumberType::Sscaled ? NumberFormat::Scaled
                                                            : NumberFormat::Integer;
  return {type == NumberType::Srgb ? hw::DataFormat::Invalid
                                   : cb::kFormat.as<hw::DataFormat>(info_word),
          number,
          type == NumberType::Snorm || type == NumberType::Sscaled || type == NumberType::Sint};
}

}  // namespace

TypedTarget::TypedTarget(const hw::pm4::RatWords& words, std::span<std::byte> memory)
    : memory_(memory), format_(element_format(words[kInfo])) {
  const hw::FormatInfo shape = info(format_.data);
  const auto swap = cb::kCompSwap.as<ComponentSwap>(words[kInfo]);
  swaps_red_and_blue_ = swap == ComponentSwap::Alternate && shape.components == 4;
  const bool linear =
      cb::kArrayMode.as<hw::pm4::ArrayMode>(words[kInfo]) <= hw::pm4::ArrayMode::LinearAligned;
  if (linear && (swap == ComponentSwap::Standard || swaps_red_and_blue_))
    element_bytes_ = shape.bytes();

  if (cb::kResourceType.as<hw::pm4::RatType>(words[kInfo]) == hw::pm4::RatType::Buffer) {
    width_ = u64{words[kDim]} + 1;
    return;
  }
  width_ = cb::kWidthMax.get(words[kDim]) + 1;
  height_ = cb::kHeightMax.get(words[kDim]) + 1;
  pitch_ = (cb::kPitchTileMax.get(words[kPitch]) + 1) * 8;
  if (cb::kResourceType.as<hw::pm4::RatType>(words[kInfo]) > hw::pm4::RatType::Image2d) {
    slice_ = (cb::kSliceTileMax.get(words[kSlice]) + 1) * 64;
  }
}

std::span<std::byte> TypedTarget::texel(u32 x, u32 y, u32 z) const {
  if (x >= width_ || (height_ > 1 && y >= height_)) return {};
  const u64 element = x + (height_ > 1 ? y * pitch_ : 0) + (z * slice_);
  if (element_bytes_ == 0 || element >= memory_.size() / element_bytes_) return {};
  return memory_.subspan(element * element_bytes_, element_bytes_);
}

void TypedTarget::pack(std::array<u32, 4> color, std::span<std::byte> texel) const {
  if (swaps_red_and_blue_) std::swap(color[0], color[2]);
  write_element(format_, color, texel.data());
}

}  // namespace r600cl::sim
