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

using Quad = u32 __attribute__((ext_vector_type(4)));

R600CL_LANES bool is_plain(const BufferFetch& fetch, const u32* indices, ChunkMask mask) {
  return (mask_of(load(indices) >= fetch.plain_indices) & mask) == 0;
}

// The commonest fetch by far. Like the next, it returns the lanes that it leaves to fetch_lane().
R600CL_LANES LaneMask fetch_dwords(HostVectors vectors, const BufferFetch& fetch, u32* registers,
                                   LaneMask lanes) {
  const std::byte* memory = fetch.memory.data() + fetch.offset;
  const u64 bytes = round_down<u64>(fetch.memory.size(), 4) - fetch.offset;
  const u32* indices = registers + fetch.indices;
  u32* to = registers + *fetch.only_row;
  if (is_run(indices, 4) && indices[0] + sizeof(Row) <= bytes) [[likely]] {
    const std::byte* from = memory + (indices[0] & ~3U);
    for (u32 first = 0; first < kLanes && lanes != kAllLanes; first += kChunkLanes) {
      store_where(chunk_of(lanes, first), to + first, load(from + 4 * first));
    }
    if (lanes == kAllLanes) copy_row(to, from);
    return 0;
  }
  LaneMask left = 0;
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const ChunkMask mask = chunk_of(lanes, first);
    if (mask == 0) continue;
    if (is_plain(fetch, indices + first, mask)) [[likely]] {
      read_dwords(vectors, to + first, memory, bytes, indices + first, mask);
    } else {
      left |= LaneMask{mask} << first;
    }
  }
  return left;
}

// For reading back a lane at a time, which stalls after a store of 512 bits. The compiler would
// sooner extract the lanes, which is slower still.
R600CL_LANES void store_for_lanes(u32* to, Chunk chunk) {
  using Half = decltype(chunk.lo + 0);
  reinterpret_cast<volatile Half*>(to)[0] = chunk.lo;
  reinterpret_cast<volatile Half*>(to)[1] = chunk.hi;
  asm("" : : "r"(to) : "memory");
}

using Components = std::array<Chunk, 4>;

R600CL_LANES void read_quads(Components& components, const std::byte* memory,
                             const u32* addresses) {
  const auto quad = [&](u32 lane) __attribute__((always_inline)) {
    Quad value;
    std::memcpy(&value, memory + (addresses[lane] & ~3U), sizeof value);
    return value;
  };
#pragma unroll
  for (u32 i = 0; i < 4; ++i) {
    components[i].lo.lo = quad(i);
    components[i].lo.hi = quad(i + 4);
    components[i].hi.lo = quad(i + 8);
    components[i].hi.hi = quad(i + 12);
  }
  transpose_quads(components);
}

R600CL_LANES void read_pairs(Components& components, const std::byte* memory,
                             const u32* addresses) {
  using Pairs = u64 __attribute__((ext_vector_type(kChunkLanes)));
  Pairs pairs;
  if (u32 start = 0; is_run(addresses, kWholeChunk, 8, start)) {
    std::memcpy(&pairs, memory + (start & ~3U), sizeof pairs);
  } else {
#pragma unroll
    for (u32 lane = 0; lane < kChunkLanes; ++lane) {
      u64 pair = 0;
      std::memcpy(&pair, memory + (addresses[lane] & ~3U), sizeof pair);
      pairs[lane] = pair;
    }
  }
  components[0] = __builtin_convertvector(pairs, Chunk);
  components[1] = __builtin_convertvector(pairs >> 32, Chunk);
}

R600CL_LANES void read_components(HostVectors vectors, Components& components,
                                  const BufferFetch& fetch, const u32* addresses, ChunkMask mask) {
  const u32 bits = 8 * fetch.shape.component_bytes;
  const u64 bytes = round_down<u64>(fetch.memory.size(), 4);
  alignas(Chunk) std::array<std::array<u32, kChunkLanes>, 3> dwords;
  for (u32 i = 0; 4 * i < fetch.shape.bytes(); ++i) {
    read_dwords(vectors, dwords[i].data(), fetch.memory.data() + 4 * i, bytes - 4 * i, addresses,
                mask);
  }
  const Chunk skipped_bits = (load(addresses) & (4 - fetch.alignment())) * 8;
  for (u32 i = 0; i < fetch.shape.components; ++i) {
    components[i] = load(dwords[i * bits / 32].data());
    if (bits == 32) continue;
    const Chunk at_top = components[i] << (32 - bits - i * bits % 32 - skipped_bits);
    components[i] = fetch.format.is_signed
                        ? __builtin_bit_cast(Chunk, __builtin_bit_cast(Condition, at_top) >>
                                                        static_cast<i32>(32 - bits))
                        : at_top >> (32 - bits);
  }
}

R600CL_LANES LaneMask fetch_elements(HostVectors vectors, const BufferFetch& fetch, u32* registers,
                                     LaneMask lanes) {
  LaneMask left = 0;
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    const ChunkMask mask = chunk_of(lanes, first);
    if (mask == 0) continue;
    const u32* indices = registers + fetch.indices + first;
    if (!is_plain(fetch, indices, mask)) {
      left |= LaneMask{mask} << first;
      continue;
    }
    // Parked lanes read the first element.
    const Chunk index = condition_of(mask) ? load(indices) : Chunk(0);
    alignas(Chunk) std::array<u32, kChunkLanes> addresses;
    store_for_lanes(addresses.data(), index * fetch.stride + fetch.offset);

    Components components;
    if (fetch.shape.bytes() == sizeof(Quad)) {
      read_quads(components, fetch.memory.data(), addresses.data());
    } else if (fetch.shape.components == 2 && fetch.shape.component_bytes == 4) {
      read_pairs(components, fetch.memory.data(), addresses.data());
    } else {
      read_components(vectors, components, fetch, addresses.data(), mask);
    }
    u32* destination = registers + fetch.destination + first;
    if (mask == kWholeChunk && fetch.select == hw::kIdentitySwizzle) {
#pragma unroll
      for (u32 i = 0; i < 4; ++i) store(destination + place_of_row(i), components[i]);
      continue;
    }
#pragma unroll
    for (u32 channel = 0; channel < 4; ++channel) {
      const Select select = fetch.select[channel];
      if (select > Select::One) continue;
      store_where(mask, destination + place_of_row(channel),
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

[[gnu::noinline]] void fetch_lanes(const Launch& launch, u32 number, u32* registers,
                                   LaneMask lanes) {
  const FetchStep& step = launch.plan.fetches[number];
  const auto& instruction = std::get<hw::VertexFetch>(step.instruction);
  const BufferFetch& fetch = launch.fetches[number];
  u32* destination = registers + step.destination;
  for (const u32 lane : LanesOf{lanes}) {
    if (instruction.op == hw::VertexOp::GetBufferResinfo && fetch.bound) {
      const u32 size = launch.resources[step.resource]->words[kBufferSizeWord];
      write_selected(destination, lane, instruction.dst.select, {size}, 1);
    } else {
      write_selected(destination, lane, fetch.select,
                     fetch_lane(launch, step, fetch, registers[fetch.indices + lane]), fetch.one);
    }
  }
}

}  // namespace

void fetch_from_buffer(const Launch& launch, u32 number, u32* registers, LaneMask lanes) {
  const BufferFetch& fetch = launch.fetches[number];
  const HostVectors vectors = launch.options.vectors;
  const LaneMask left = fetch.only_row ? on_host<fetch_dwords>(vectors, fetch, registers, lanes)
                                       : on_host<fetch_elements>(vectors, fetch, registers, lanes);
  if (left != 0) fetch_lanes(launch, number, registers, left);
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
