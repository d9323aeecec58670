#include "simulator/shader/units/scratch.h"

#include <fmt/format.h>

#include "simulator/shader/units/fetch.h"

namespace r600cl::sim {
namespace {

// The four rows of an element; null if it is out of range and that rule is switched off.
Row* rows_of(const Launch& launch, Frame& frame, u32 element, u32 garbage,
             std::optional<u32> item) {
  const u32 elements = launch.scratch_dwords / 4;
  if (element >= elements) {
    launch.refuse(
        elements == 0 ? hw::Rule::Unbound : hw::Rule::OutOfRange,
        fmt::format("it addresses scratch element {}, and a lane has {}", element, elements), item);
    return nullptr;
  }
  if (frame.scratch.size() <= element * 4) {
    Row unwritten;
    unwritten.fill(garbage);
    frame.scratch.resize(element * 4 + 4, unwritten);
  }
  return &frame.scratch[element * 4];
}

// ARRAY_SIZE is taken as the last index, as Mesa writes it. The manual has it both ways.
u32 element_at(u32 array_base, u32 array_size, u32 index) {
  return array_base + std::min(index, array_size);
}

}  // namespace

u32 scratch_element(const ScratchStep& step, Frame& frame, u32 lane) {
  const hw::MemoryAccess& access = step.instruction.access;
  return element_at(step.instruction.array_base, access.array_size,
                    access.indexed ? frame.at(step.index)[lane] : 0);
}

u32 scratch_element(const FetchStep& step, Frame& frame, u32 lane) {
  const auto& read = std::get<hw::ScratchRead>(step.instruction);
  return element_at(read.array_base, read.array_size,
                    read.indexed ? frame.at(step.source + place_of_row(read.src_chan))[lane] : 0);
}

void write_scratch(const Launch& launch, const ScratchStep& step, Frame& frame, LaneMask lanes,
                   u32 garbage) {
  for (const u32 lane : LanesOf{lanes}) {
    Row* rows = rows_of(launch, frame, scratch_element(step, frame, lane), garbage, {});
    if (rows == nullptr) continue;
    for (const u32 channel : LanesOf{step.instruction.access.mask}) {
      rows[channel][lane] = frame.at(step.data + place_of_row(channel))[lane];
    }
  }
}

void read_scratch(const Launch& launch, const FetchStep& step, Frame& frame, LaneMask lanes,
                  u32 garbage) {
  for (const u32 lane : LanesOf{lanes}) {
    std::array<u32, 4> value{};
    if (const Row* rows =
            rows_of(launch, frame, scratch_element(step, frame, lane), garbage, step.item)) {
      value = {rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]};
    }
    write_selected(frame.at(step.destination), lane,
                   std::get<hw::ScratchRead>(step.instruction).dst.select, value, 1);
  }
}

}  // namespace r600cl::sim
