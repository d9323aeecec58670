#include "tests/simulator/shader/rig.h"

#include <CL/cl.h>

#include "hardware/texture/image.h"

namespace r600cl::test {
namespace {

namespace pm4 = hw::pm4;

constexpr u32 kImageWidth = 64;
constexpr u32 kImageHeight = 4;

sim::Memory bytes_of(std::vector<u32>& dwords) { return std::as_writable_bytes(std::span(dwords)); }

sim::BoundResource buffer(std::vector<u32>& dwords, bool uncached) {
  return {pm4::BufferResource{.bytes = 4 * dwords.size(), .uncached = uncached}.words(),
          bytes_of(dwords)};
}

}  // namespace

Rig::Rig(std::string_view chip_name, bool strict)
    : chip(*hw::find_chip(chip_name)),
      options{.strict = strict},
      returned(pm4::return_buffer_bytes(chip.shader_engines) / 4),
      texture(hw::image_resource({CL_R, CL_UNSIGNED_INT32}, kImageWidth, kImageHeight, 1, 0)) {}

Rig& Rig::work_groups(u32 count, u32 size) {
  dispatch.work_groups = {count, 1, 1};
  dispatch.work_group_size = {size, 1, 1};
  return *this;
}

sim::Outcome Rig::run(std::span<const u32> code) {
  const auto [x, y, z] = dispatch.work_group_size;
  dispatch.declared_wavefronts = declared_wavefronts.value_or(chip.budget_waves(x * y * z));
  dispatch.code = code;
  return sim::ShaderCore(chip, options).run(dispatch, *this);
}

sim::Memory Rig::constant_buffer(u32 number) {
  return number == 0 ? bytes_of(constants_lie_in_memory ? memory : constants) : sim::Memory{};
}

std::optional<sim::BoundResource> Rig::resource(u32 number) {
  if (number == kCached || number == kUncached) return buffer(memory, number == kUncached);
  if (number == kReturned && !returned.empty()) return buffer(returned, true);
  if (number != kTexture) return std::nullopt;
  return sim::BoundResource{encode(texture), bytes_of(memory)};
}

std::optional<sim::BoundSampler> Rig::sampler(u32 number) {
  if (number != 0) return std::nullopt;
  return sim::BoundSampler{encode(hw::image_sampler({}, {}))};
}

std::optional<sim::BoundRat> Rig::rat(u32 number, bool) {
  pm4::RatWords words = pm4::BufferRat{.bytes = 4 * memory.size()}.words();
  if (number == kImageRat) {
    auto& [base, pitch, slice, view, info, attrib, dim] = words;
    pitch = pm4::cb_color::kPitchTileMax(kImageWidth / 8 - 1);
    info |= pm4::cb_color::kResourceType(pm4::RatType::Image2d);
    dim = (kImageWidth - 1) | (kImageHeight - 1) << 16;
  }
  if (number > kImageRat) return std::nullopt;
  return sim::BoundRat{words, bytes_of(memory)};
}

sim::Memory Rig::return_buffer(u32 rat) { return rat == 0 ? bytes_of(returned) : sim::Memory{}; }

std::optional<u32> Rig::loop_constant(u32) { return loop_count; }

std::string describe(const sim::Outcome& outcome) {
  switch (outcome.ending) {
    case sim::Ending::Finished: return "finished";
    case sim::Ending::Cancelled: return "cancelled";
    case sim::Ending::Hung: return "hung: " + outcome.hang;
    default: return outcome.violation->message();
  }
}

}  // namespace r600cl::test
