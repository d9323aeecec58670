#pragma once

#include "simulator/processor/coherence.h"
#include "simulator/processor/register_file.h"

namespace r600cl::sim {

using BorderColors = std::array<std::array<u32, 4>, hw::pm4::kSamplerCount>;

// Finds what a shader names, in the registers and the submission's memory. Only what it names is
// checked, as stale state does no harm until it is used. Throws Refusal.
class RegisterBindings final : public Bindings {
 public:
  struct Sources {
    const hw::Chip& chip;
    const Options& options;
    const RegisterFile& registers;
    const BorderColors& border_colors;
    const Submission& submission;
    Coherence* coherence;  // null outside strict mode
  };

  explicit RegisterBindings(const Sources& sources) : at_(sources) {}

  std::span<const u32> code();
  Memory constant_buffer(u32 number) override;
  std::optional<BoundResource> resource(u32 number) override;
  std::optional<BoundSampler> sampler(u32 number) override;
  std::optional<BoundRat> rat(u32 number, bool cacheless) override;
  Memory return_buffer(u32 rat) override;
  std::optional<u32> loop_constant(u32 number) override;
  u32 scratch_dwords() override;

 private:
  // Asked of the registers that the dispatch uses, so it also refuses one that has been freed.
  bool is_set(const hw::pm4::Register& reg) const;
  void require_cacheless_sync() const;
  u64 address_in(const hw::pm4::Register& reg) const;
  void require_set(const hw::pm4::Register& reg) const;

  // The first `bytes` at the address, or as many as its object has if the rule is not enforced.
  Window sized(u64 address, u64 bytes, const hw::pm4::Register& owner) const;
  Memory read(const Window& window, Cache cache, std::string_view what) const;
  Memory write(const Window& window, u32 rat, bool cacheless) const;

  Sources at_;
};

}  // namespace r600cl::sim
