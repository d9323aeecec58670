// The kernel ABI's images and samplers, as the texture unit wants them described.
#pragma once

#include "compiler/abi/abi.h"
#include "hardware/texture/image.h"

namespace r600cl::runtime {

inline hw::pm4::ResourceWords texture_words(const hw::Chip& chip,
                                            const compiler::ImageRecord& image, bool is_3d) {
  hw::TextureResource texture =
      hw::image_resource({image.channel_order, image.channel_data_type}, image.width, image.height,
                         image.depth, image.base);
  if (is_3d) texture.dimension = hw::TextureDimension::Three;  // even with a depth of 1
  texture.non_display_order = texture.needs_non_display_order(chip);
  return hw::encode(texture);
}

inline hw::pm4::SamplerWords sampler_words(u32 bits) {
  using namespace compiler::sampler_bits;
  hw::AddressMode mode = hw::AddressMode::ClampToEdge;  // also where the kernel does not care
  if ((bits & kAddressMask) == kAddressClamp) mode = hw::AddressMode::ClampToBorder;
  if ((bits & kAddressMask) == kAddressRepeat) mode = hw::AddressMode::Repeat;
  if ((bits & kAddressMask) == kAddressMirroredRepeat) mode = hw::AddressMode::Mirror;
  const bool linear = (bits & kFilterLinear) != 0;
  return hw::encode(hw::image_sampler(mode, linear ? hw::Filter::Linear : hw::Filter::Point));
}

}  // namespace r600cl::runtime
