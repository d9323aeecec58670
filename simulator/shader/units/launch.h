// A dispatch with its plan, and with everything that the plan names looked up. It does not change
// while lanes run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hardware/family.h"
#include "simulator/shader/plan/plan.h"
#include "simulator/shader/state/dispatch.h"
#include "simulator/shader/state/options.h"
#include "simulator/texture/texture_unit.h"
#include "simulator/texture/typed_target.h"

namespace r600cl::sim {

inline constexpr u32 kMaxWorkGroupItems = 1024;
inline constexpr u32 kMaxWavefronts = kMaxWorkGroupItems / 32;  // of a work-group

// A vertex fetch together with its resource.
struct BufferFetch {
  Place indices = 0;
  Place destination = 0;  // channel x
  bool bound = false;
  bool uncached = false;
  Memory memory{};  // no longer than the resource
  u64 gpu_address = 0;
  u32 stride = 0;
  u32 offset = 0;
  ElementFormat format{};
  hw::FormatInfo shape{};
  hw::Swizzle select{};  // for each channel of the destination; absent components are resolved
  u32 one = 1;           // what Select::One gives

  // Below this index, an element needs no conversion and the dwords around it are in range.
  u32 fast_indices = 0;
  std::array<std::optional<Place>, 4> rows{};  // where each component goes
  // Fetches such elements, and returns the lanes that are left.
  LaneMask (*run_fast)(const BufferFetch& fetch, u32* registers, LaneMask lanes) = nullptr;

  bool moves_bytes() const { return bound && shape.bytes() != 0; }
  u64 address(u32 index) const { return u64{index} * stride + offset; }
  u32 alignment() const { return std::min(shape.bytes(), 4U); }
  // Empty if it is out of range. The hardware rounds the address down.
  Memory element(u32 index) const {
    const u64 start = address(index) & ~u64{alignment() - 1};
    return fits_within(start, shape.bytes(), memory.size()) ? memory.subspan(start, shape.bytes())
                                                            : Memory{};
  }
};

struct RatTarget {
  bool bound = false;
  bool is_image = false;
  std::optional<TypedTarget> typed;  // unless it holds dwords
  Memory memory;                     // of a buffer of dwords, no longer than that
  bool holds_dwords = false;         // a buffer whose elements are dwords, stored as they are
  Memory returns;
  u64 gpu_address = 0;
};

struct Launch {
  // Throws a Fault if the dispatch cannot start.
  Launch(const hw::Chip& chip, const CoreOptions& options, const Plan& plan,
         const Dispatch& dispatch, Bindings& bindings);

  bool enforces(hw::Rule rule) const { return !options.allowed.contains(rule); }
  // Throws a Fault, unless the rule is switched off.
  void refuse(hw::Rule rule, std::string detail, std::optional<u32> item = {}) const;

  hw::ModelledTime time_of(const hw::ExecutionCounts& counts) const {
    return model_time(chip, footprint, counts, dispatch.wavefront_limit);
  }

  const hw::Chip& chip;
  const CoreOptions& options;
  const Plan& plan;
  const Dispatch& dispatch;

  hw::WorkGroupFootprint footprint;
  u64 work_groups = 0;
  u32 wavefronts = 0;  // of a work-group
  u32 scratch_dwords = 0;

  // In the order of the plan's lists.
  std::vector<u32> constants;
  std::vector<u32> loop_counts;  // in strict mode
  std::vector<std::optional<BoundResource>> resources;
  std::vector<std::optional<BoundTexture>> textures;  // those resources that are
  std::vector<std::optional<SamplerState>> samplers;
  std::vector<RatTarget> rats;
  std::vector<BufferFetch> fetches;

  std::array<Memory, hw::pm4::kConstantBufferCount> constant_buffers{};

 private:
  void check_size();
  void bind_loops(Bindings& bindings);
  void bind_resource(u32 number, Bindings& bindings);
  void bind_sampler(u32 number, Bindings& bindings);
  void bind_constants(Bindings& bindings);
};

}  // namespace r600cl::sim
