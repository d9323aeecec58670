#include "simulator/texture/texture_unit.h"

#include <algorithm>

#include <fmt/format.h>

#include "hardware/isa/floats.h"
#include "simulator/texture/addressing.h"
#include "simulator/texture/elements.h"

namespace r600cl::sim {
namespace {

using hw::as_float;
using hw::bits_of;
using hw::Select;
using Channels = std::array<Batch<u32>, 4>;
using Sums = std::array<Batch<double>, 4>;
using Color = std::array<u32, 4>;

constexpr u32 kOne = bits_of(1.0F);

Color border_color(const SamplerState& bound) {
  switch (bound.sampler.border) {
    case hw::Border::TransparentBlack: return {};
    case hw::Border::OpaqueBlack: return {0, 0, 0, kOne};
    case hw::Border::OpaqueWhite: return {kOne, kOne, kOne, kOne};
    default: return bound.border_registers;
  }
}

// One fetch, in all its lanes at once.
class BatchFetch {
 public:
  BatchFetch(const hw::TextureFetch& fetch, const BoundTexture& texture, size_t lanes)
      : fetch_(fetch),
        resource_(texture.resource),
        texels_(texture.memory.data()),
        format_{resource_.format, resource_.number, resource_.is_signed[0]},
        size_{resource_.width, resource_.height, resource_.depth},
        axes_(static_cast<unsigned>(resource_.dimension) + 1),
        lanes_(lanes) {
    for (const Select select : fetch.dst.select) {
      if (select <= Select::W) wanted_[static_cast<size_t>(select)] = true;
    }
  }

  u32 one() const { return format_.one(); }

  // Outside the image, or at a level that it lacks, a load gives zeros.
  void load(const Channels& coordinates, Channels& result) const {
    std::array<Batch<i32>, 3> texel;
    for (unsigned i = 0; i < axes_; ++i) {
      find_texels({.size = size_[i], .offset = fetch_.offset[i]}, used(coordinates[i]), texel[i]);
    }
    for (size_t lane = 0; lane < lanes_; ++lane) {
      if (coordinates[3][lane] != 0) texel[0][lane] = kInBorder;
    }
    read({&texel[0], &texel[1], &texel[2]}, Color{}, result);
  }

  // There is one level, which is taken to be magnified.
  void sample(const SamplerState& bound, const Channels& coordinates, Channels& result) const {
    const hw::Sampler& sampler = bound.sampler;
    Footprint footprint;
    footprint.border = border_color(bound);
    for (unsigned i = 0; i < axes_; ++i) {
      const bool own_filter = i == 2 && sampler.depth_filter != hw::DepthFilter::AsInPlane;
      footprint.linear[i] =
          !format_.gives_integers() && (own_filter ? sampler.depth_filter == hw::DepthFilter::Linear
                                                   : sampler.magnify == hw::Filter::Linear);
      find_taps({size_[i], sampler.address[i], fetch_.normalized[i], footprint.linear[i],
                 sampler.truncate, fetch_.offset[i]},
                used(coordinates[i]), footprint.taps[i]);
    }
    filter(footprint, result);
  }

  void give_size(Channels& result) const {
    for (unsigned i = 0; i < 4; ++i) result[i].fill(i < size_.size() ? size_[i] : 1);
  }

 private:
  using Corner = std::array<const Batch<i32>*, 3>;

  struct Footprint {
    std::array<Taps, 3> taps;
    std::array<bool, 3> linear{};
    Color border;
  };

  std::span<const u32> used(const Batch<u32>& row) const { return {row.data(), lanes_}; }

  // Only the result is rounded and flushed, so that small texels keep their shares.
  void filter(const Footprint& footprint, Channels& result) const {
    if (std::ranges::count(footprint.linear, true) == 0) {
      const auto& [x, y, z] = footprint.taps;
      read({x.texel.data(), y.texel.data(), z.texel.data()}, footprint.border, result);
      return;
    }
    Sums sums;
    blend(footprint, axes_, {}, sums);
    for_wanted([&](unsigned c, size_t lane) {
      result[c][lane] = hw::flush_denormal(bits_of(static_cast<float>(sums[c][lane])));
    });
  }

  // Along the first `axes` axes, at the given texels of the others.
  void blend(const Footprint& footprint, unsigned axes, Corner corner, Sums& sums) const {
    if (axes == 0) {
      Channels texels;
      read(corner, footprint.border, texels);
      for_wanted([&](unsigned c, size_t lane) { sums[c][lane] = as_float(texels[c][lane]); });
      return;
    }
    const unsigned axis = axes - 1;
    const Taps& taps = footprint.taps[axis];
    corner[axis] = taps.texel.data();
    blend(footprint, axis, corner, sums);
    if (!footprint.linear[axis]) return;

    Sums second;
    corner[axis] = &taps.texel[1];
    blend(footprint, axis, corner, second);
    for_wanted([&](unsigned c, size_t lane) {
      const double weight = taps.weight[lane];
      const double first = sums[c][lane];
      sums[c][lane] = weight == 0 ? first : (first * (1 - weight)) + (second[c][lane] * weight);
    });
  }

  void for_wanted(auto action) const {
    for (unsigned c = 0; c < 4; ++c) {
      if (!wanted_[c]) continue;
      for (size_t lane = 0; lane < lanes_; ++lane) action(c, lane);
    }
  }

  // The border colour stands in for a texel after the resource's selects.
  void read(const Corner& corner, const Color& border, Channels& result) const {
    const std::array<size_t, 3> strides{info(format_.data).bytes(), resource_.row_bytes(),
                                        size_t{resource_.row_bytes()} * resource_.height};
    Batch<const std::byte*> elements;
    Batch<i32> outside;  // negative in the border
    std::fill_n(elements.begin(), lanes_, texels_);
    std::fill_n(outside.begin(), lanes_, 0);
    for (unsigned i = 0; i < axes_; ++i) {
      for (size_t lane = 0; lane < lanes_; ++lane) {
        const i32 texel = (*corner[i])[lane];
        outside[lane] |= texel;
        elements[lane] += static_cast<u32>(std::max(texel, 0)) * strides[i];
      }
    }
    for (unsigned c = 0; c < 4; ++c) {
      if (!wanted_[c]) continue;
      const Select select = resource_.select[c];
      if (select <= Select::W) {
        read_component(format_, static_cast<unsigned>(select), {elements.data(), lanes_},
                       result[c].data());
      } else {
        result[c].fill(select == Select::One ? one() : 0);
      }
      for (size_t lane = 0; lane < lanes_; ++lane)
        result[c][lane] = outside[lane] < 0 ? border[c] : result[c][lane];
    }
  }

  const hw::TextureFetch& fetch_;
  const hw::TextureResource& resource_;
  const std::byte* texels_;
  ElementFormat format_;
  std::array<u32, 3> size_;
  unsigned axes_;
  size_t lanes_;
  std::array<bool, 4> wanted_{};
};

std::optional<hw::Violation> not_modelled(std::string_view what) {
  return hw::Violation{hw::Rule::BadState, fmt::format("{} is not simulated", what)};
}

}  // namespace

std::optional<hw::Violation> check(const BoundTexture& texture) {
  const hw::TextureResource& resource = texture.resource;
  const hw::FormatInfo shape = info(resource.format);
  if (resource.dimension > hw::TextureDimension::Three)
    return not_modelled("an array or cube texture");
  if (resource.array_mode > hw::pm4::ArrayMode::LinearAligned)
    return not_modelled("a tiled texture");
  if (resource.base_level != 0 || resource.last_level != 0)
    return not_modelled("a texture with several levels");
  if (resource.degamma || resource.endian_swap != 0)
    return not_modelled("degamma or byte swapping");
  if (shape.bytes() == 0 || shape.components == 3 || resource.number > hw::NumberFormat::Scaled ||
      std::count(resource.is_signed.begin(), resource.is_signed.begin() + shape.components,
                 !resource.is_signed[0]) != 0) {
    return not_modelled(
        fmt::format("texture format {:#x}", static_cast<unsigned>(resource.format)));
  }
  if (u64{resource.width} * shape.bytes() > resource.row_bytes()) {
    return hw::Violation{hw::Rule::BadState, "a texture is wider than its pitch"};
  }
  if (resource.bytes() > texture.memory.size()) {
    return hw::Violation{
        hw::Rule::ResourceSize,
        fmt::format("a texture of {} bytes has {}", resource.bytes(), texture.memory.size())};
  }
  return std::nullopt;
}

std::optional<hw::Violation> check(const SamplerState& bound) {
  const hw::Sampler& sampler = bound.sampler;
  if (!sampler.valid) return hw::Violation{hw::Rule::Unbound, "a sampler's TYPE is clear"};
  for (const hw::AddressMode mode : sampler.address) {
    if (mode > hw::AddressMode::ClampToEdge && mode != hw::AddressMode::ClampToBorder) {
      return not_modelled(fmt::format("clamp mode {}", static_cast<unsigned>(mode)));
    }
  }
  if (sampler.magnify > hw::Filter::Linear) return not_modelled("anisotropic filtering");
  return std::nullopt;
}

void fetch_texture(const hw::TextureFetch& fetch, const BoundTexture& texture,
                   const SamplerState& sampler, const SourceRows& source, const ResultRows& result,
                   size_t lanes) {
  Channels coordinates;
  for (unsigned c = 0; c < 4; ++c) {
    const Select select = fetch.src_select[c];
    if (select <= Select::W) {
      std::copy_n(source[static_cast<size_t>(select)], lanes, coordinates[c].begin());
    } else {
      coordinates[c].fill(select == Select::One ? kOne : 0);
    }
  }

  const BatchFetch batch(fetch, texture, lanes);
  Channels values;
  if (uses_sampler(fetch.op)) {
    batch.sample(sampler, coordinates, values);
  } else if (fetch.op == hw::TexOp::Ld) {
    batch.load(coordinates, values);
  } else {
    batch.give_size(values);
  }

  for (unsigned c = 0; c < 4; ++c) {
    const Select select = fetch.dst.select[c];
    if (select <= Select::W) {
      std::copy_n(values[static_cast<size_t>(select)].begin(), lanes, result[c]);
    } else if (select != Select::Masked) {
      std::fill_n(result[c], lanes, select == Select::One ? batch.one() : 0);
    }
  }
}

}  // namespace r600cl::sim
