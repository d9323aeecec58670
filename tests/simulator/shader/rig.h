// A shader core with memory bound to it, and no command processor in front.
#pragma once

#include <vector>

#include "hardware/texture/descriptors.h"
#include "simulator/shader/core.h"

namespace r600cl::test {

// Fetch resources. The first two and RAT 0 are all of Rig::memory.
inline constexpr u8 kCached = 1;
inline constexpr u8 kUncached = 2;
inline constexpr u8 kReturned = 3;  // the return buffer of RAT 0
inline constexpr u8 kTexture = 4;   // the start of memory as 64 by 4 dwords, with sampler 0
inline constexpr u8 kImageRat = 1;  // the same

class Rig final : public sim::Bindings {
 public:
  explicit Rig(std::string_view chip_name, bool strict = true);

  // One dimension.
  Rig& work_groups(u32 count, u32 size);
  sim::Outcome run(std::span<const u32> code);

  const hw::Chip& chip;
  sim::CoreOptions options;
  sim::Dispatch dispatch{
      .gprs = 12, .stack_entries = 16, .lds_dwords = 1024, .work_group_size = {64, 1, 1}};
  std::optional<u32> declared_wavefronts;  // the right number, unless set

  std::vector<u32> memory = std::vector<u32>(4096);
  std::vector<u32> constants = std::vector<u32>(64);
  std::vector<u32> returned;
  hw::TextureResource texture;
  bool constants_lie_in_memory = false;
  std::optional<u32> loop_count = ~0U;
  u32 scratch_elements = 4;

 private:
  sim::Memory constant_buffer(u32 number) override;
  std::optional<sim::BoundResource> resource(u32 number) override;
  std::optional<sim::BoundSampler> sampler(u32 number) override;
  std::optional<sim::BoundRat> rat(u32 number, bool cacheless) override;
  sim::Memory return_buffer(u32 rat) override;
  std::optional<u32> loop_constant(u32 number) override;
  u32 scratch_dwords() override { return 4 * scratch_elements; }
};

// "finished", "cancelled", "hung: " and the reason, or the refusal's message.
std::string describe(const sim::Outcome& outcome);

}  // namespace r600cl::test
