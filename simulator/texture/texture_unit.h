// The texture unit: loads and filtered samples from linear images.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "hardware/isa/fetch.h"
#include "hardware/isa/rules.h"
#include "hardware/texture/descriptors.h"

namespace r600cl::sim {

struct BoundTexture {
  hw::TextureResource resource;
  std::span<const std::byte> memory;  // from the resource's address on
};

struct SamplerState {
  hw::Sampler sampler;
  std::array<u32, 4> border_registers{};
};

// Why these cannot be used: a mode that is not modelled, or too little memory.
std::optional<hw::Violation> check(const BoundTexture& texture);
std::optional<hw::Violation> check(const SamplerState& sampler);

constexpr bool uses_sampler(hw::TexOp op) { return op >= hw::TexOp::Sample; }

// A register's four channels, each with a dword for each lane.
using SourceRows = std::array<const u32*, 4>;
using ResultRows = std::array<u32*, 4>;

// Executes a fetch in the first `lanes` lanes, at most 64, with its source and destination selects.
// Masked rows are left alone, and the result may be the source. Any coordinates are safe, so
// inactive lanes may hold garbage. The texture, and the sampler if it is used, must have passed
// check().
void fetch_texture(const hw::TextureFetch& fetch, const BoundTexture& texture,
                   const SamplerState& sampler, const SourceRows& source, const ResultRows& result,
                   size_t lanes);

}  // namespace r600cl::sim
