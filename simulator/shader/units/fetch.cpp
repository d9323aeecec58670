#include "simulator/shader/units/fetch.h"

#include <fmt/format.h>

#include "simulator/shader/state/fault.h"
#include "simulator/shader/units/rows.h"

namespace r600cl::sim {
namespace {

using hw::Rule;
using hw::Select;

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

void fetch_lanes(const Launch& launch, u32 number, u32* registers, LaneMask lanes) {
  const FetchStep& step = launch.plan.fetches[number];
  const auto& instruction = std::get<hw::VertexFetch>(step.instruction);
  const BufferFetch& fetch = launch.fetches[number];
  u32* destination = registers + step.destination;
  for (const u32 lane : LanesOf{lanes}) {
    if (instruction.op == hw::VertexOp::GetBufferResinfo && fetch.bound) {
      const u32 size = launch.resources[step.resource]->words[hw::pm4::resource::kBufferSizeWord];
      write_selected(destination, lane, instruction.dst.select, {size}, 1);
    } else {
      write_selected(destination, lane, fetch.select,
                     fetch_lane(launch, step, fetch, registers[fetch.indices + lane]), fetch.one);
    }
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
