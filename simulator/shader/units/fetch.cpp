#include "simulator/shader/units/fetch.h"

#include <fmt/format.h>

#include "simulator/shader/fault.h"
#include "simulator/shader/units/chunk.h"
#include "simulator/shader/units/rows.h"

namespace r600cl::sim {
namespace {

using hw::Rule;
using hw::Select;

constexpr u32 kBufferSizeWord = 4;  // of a resource: what GET_BUFFER_RESINFO gives

using Components = std::array<Chunk, 4>;
using Quad = u32 __attribute__((ext_vector_type(4)));

R600CL_LANES Quad load_quad(const std::byte* memory, u32 dword) {
  Quad quad;
  std::memcpy(&quad, memory + u64{dword} * 4, sizeof quad);
  return quad;
}

R600CL_LANES Components read_quads(const std::byte* memory, Chunk index, ChunkMask mask) {
  index = condition_of(mask) ? index : Chunk(index[std::countr_zero(mask)]);
  Components components;
#pragma unroll
  for (u32 i = 0; i < 4; ++i) {
    components[i].lo.lo = load_quad(memory, index[i]);
    components[i].lo.hi = load_quad(memory, index[i + 4]);
    components[i].hi.lo = load_quad(memory, index[i + 8]);
    components[i].hi.hi = load_quad(memory, index[i + 12]);
  }
  transpose_quads(components);
  return components;
}

// An element of bytes or shorts lies in one dword, or in two if it is four shorts.
R600CL_LANES Components read_narrow(const BufferFetch& fetch, Chunk address, ChunkMask mask) {
  const u32 bits = 8 * fetch.shape.component_bytes;
  const Chunk skipped_bits = (address & (4 - fetch.alignment())) * 8;
  Components components;
  Chunk dwords;
  for (u32 i = 0; i < fetch.shape.components; ++i) {
    if (i * bits % 32 == 0) {
      dwords = read_dwords(fetch.memory.data(), fetch.memory.size() / 4,
                           address / 4 + i * bits / 32, mask) >>
               skipped_bits;
    }
    const Chunk at_top = dwords << (32 - bits - i * bits % 32);
    components[i] = fetch.format.is_signed
                        ? __builtin_bit_cast(Chunk, __builtin_bit_cast(Condition, at_top) >>
                                                        static_cast<i32>(32 - bits))
                        : at_top >> (32 - bits);
  }
  return components;
}

// Returns the lanes that it leaves to fetch_lane().
R600CL_LANES LaneMask fetch_plain(const BufferFetch& fetch, const u32* indices, u32* destination,
                                  LaneMask lanes) {
  LaneMask left = 0;
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const ChunkMask mask = chunk_of(lanes, first);
    if (mask == 0) continue;
    const Chunk index = load(indices + first);
    if ((mask_of(index >= fetch.plain_indices) & mask) != 0) {
      left |= LaneMask{mask} << first;
      continue;
    }
    const Chunk address = index * fetch.stride + fetch.offset;
    Components components;
    if (fetch.shape.component_bytes != 4) {
      components = read_narrow(fetch, address, mask);
    } else if (fetch.shape.components == 4) {
      components = read_quads(fetch.memory.data(), address / 4, mask);
    } else {
      for (u32 i = 0; i < fetch.shape.components; ++i) {
        components[i] =
            read_dwords(fetch.memory.data(), fetch.memory.size() / 4, address / 4 + i, mask);
      }
    }

    for (u32 channel = 0; channel < 4; ++channel) {
      const Select select = fetch.select[channel];
      if (select > Select::One) continue;
      store_where(mask, destination + place_of_row(channel) + first,
                  select <= Select::W ? components[static_cast<u32>(select)]
                                      : Chunk(select == Select::One ? fetch.one : 0));
    }
  }
  return left;
}

std::array<u32, 4> fetch_lane(const Launch& launch, const FetchStep& step, const BufferFetch& fetch,
                              u32 index) {
  const u32 resource = launch.plan.resources[step.resource];
  if (!fetch.bound) {
    launch.refuse(Rule::Unbound, fmt::format("resource {} is no buffer", resource), step.item);
    return {};
  }
  if (fetch.shape.bytes() == 0 ||
      (fetch.shape.components == 3 && fetch.shape.component_bytes != 4)) {
    throw Fault{Rule::FetchFormat,
                fmt::format("the format is {:#x}", static_cast<u32>(fetch.format.data)), step.item};
  }
  const Memory element = fetch.element(index);
  if (element.empty()) {
    launch.refuse(
        Rule::OutOfRange,
        fmt::format("it reads {} bytes at {} of resource {}, which has {} bytes",
                    fetch.shape.bytes(), fetch.address(index), resource, fetch.memory.size()),
        step.item);
    return {};
  }
  return read_element(fetch.format, element.data());
}

}  // namespace

void fetch_from_buffer(const Launch& launch, u32 number, u32* registers, LaneMask lanes) {
  const FetchStep& step = launch.plan.fetches[number];
  const auto& instruction = *std::get_if<hw::VertexFetch>(&step.instruction);
  const BufferFetch& fetch = launch.fetches[number];
  const u32* indices = registers + step.source + place_of_row(instruction.src_chan);
  u32* destination = registers + step.destination;

  if (instruction.op == hw::VertexOp::GetBufferResinfo && fetch.bound) {
    const u32 size = launch.resources[step.resource]->words[kBufferSizeWord];
    for (const u32 lane : LanesOf{lanes})
      write_selected(destination, lane, instruction.dst.select, {size}, 1);
    return;
  }
  const LaneMask left =
      on_host<fetch_plain>(launch.options.vectors, fetch, indices, destination, lanes);
  for (const u32 lane : LanesOf{left}) {
    write_selected(destination, lane, fetch.bound ? fetch.select : instruction.dst.select,
                   fetch_lane(launch, step, fetch, indices[lane]), fetch.one);
  }
}

void fetch_from_texture(const Launch& launch, const FetchStep& step, u32* registers,
                        LaneMask lanes) {
  const auto& instruction = std::get<hw::TextureFetch>(step.instruction);
  const std::optional<BoundTexture>& texture = launch.textures[step.resource];
  const bool samples = uses_sampler(instruction.op);
  std::array<Row, 4> texels{};
  if (!texture) {
    launch.refuse(Rule::Unbound, fmt::format("resource {} is no texture", instruction.resource),
                  step.item);
  } else if (samples && !launch.samplers[step.sampler]) {
    launch.refuse(Rule::Unbound, fmt::format("nothing is bound as sampler {}", instruction.sampler),
                  step.item);
  } else {
    SourceRows source;
    ResultRows result;
    for (u32 channel = 0; channel < 4; ++channel) {
      source[channel] = registers + step.source + place_of_row(channel);
      result[channel] = texels[channel].data();
    }
    fetch_texture(instruction, *texture, samples ? *launch.samplers[step.sampler] : SamplerState{},
                  source, result, std::bit_width(lanes));
  }
  for (u32 channel = 0; channel < 4; ++channel) {
    if (instruction.dst.select[channel] > Select::One) continue;
    copy_lanes(launch.options.vectors, registers + step.destination + place_of_row(channel),
               texels[channel].data(), lanes);
  }
}

void write_selected(u32* destination, u32 lane, const hw::Swizzle& select,
                    const std::array<u32, 4>& value, u32 one) {
  const std::array<u32, 6> choices{value[0], value[1], value[2], value[3], 0, one};
  for (u32 channel = 0; channel < 4; ++channel) {
    if (select[channel] > Select::One) continue;
    destination[place_of_row(channel) + lane] = choices[static_cast<u32>(select[channel])];
  }
}

}  // namespace r600cl::sim
