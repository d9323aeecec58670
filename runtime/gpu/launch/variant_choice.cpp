// A launch gets the first variant that serves it safely. Preemptible code always does, but pays for
// reading the clock, and makes later commands wait for the host. So the same code without that
// comes first, and is taken where its worst case is proven to be short.
#include "runtime/gpu/launch/variant_choice.h"

#include <algorithm>
#include <optional>

#include "hardware/timing.h"
#include "runtime/gpu/failure.h"

namespace r600cl::runtime {
namespace {

// Cutting a launch costs little if each piece fills the GPU this many times.
constexpr u64 kFillsPerPiece = 4;

void use_variant(Launch& launch, const compiler::Variant& variant, u32 own_local_bytes,
                 const GpuFacts& facts) {
  launch.variant = &variant;
  launch.local_bytes = own_local_bytes;
  launch.parameters.resize(compiler::parameter_bytes(*launch.kernel, variant) / sizeof(u32));
  if (variant.needs_control()) {
    launch.local_bytes =
        launch.control.local_bytes + (variant.has_local_marks ? compiler::kMarks : 0);
    launch.write_control();
  }

  const u32 items = launch.header.work_group_size;
  const u32 wavefronts = hw::occupancy(*facts.chip, {.work_items = items,
                                                     .gprs = variant.gprs,
                                                     .stack_entries = variant.stack_size,
                                                     .lds_bytes = launch.local_bytes});
  const double cycles =
      variant.time.wavefront_cycles(launch.parameters) * facts.chip->budget_waves(items);
  launch.shape = {.work_groups = launch.work_groups.left(),
                  .simds = facts.compute_units,
                  .estimated_resident_rounds =
                      std::max(wavefronts / divide_up(items, facts.chip->wave_lanes), 1U),
                  .worst_round_ns = cycles * 1000 / facts.clock_mhz};
}

// True if the whole launch provably fits one submission, or can be cut into large pieces that do.
// Cutting needs a tight bound: a loop that may end early is seldom near its worst case, so its
// pieces would be far too small.
bool needs_no_preemption(const Launch& launch, const TimeLimits& limits) {
  const LaunchShape& shape = launch.shape;
  const auto fits = [&](u64 rounds) {
    return shape.worst_ns(rounds) <= static_cast<double>(limits.submission_ns);
  };
  return shape.worst_round_ns <= static_cast<double>(limits.max_quantum_ns) &&
         (fits(shape.rounds(shape.work_groups)) ||
          (launch.variant->time.is_tight &&
           fits(kFillsPerPiece * shape.estimated_resident_rounds)));
}

// Changes the launch as use_variant does.
std::optional<Objection> try_variant(Launch& launch, const compiler::Variant& variant,
                                     bool disjoint, u32 own_local_bytes, const GpuFacts& facts) {
  // With no work-items and no parameters, a variant is asked only about the buffers.
  if (!variant.serves(0, disjoint)) return Objection::OverlappingBuffers;
  if (!variant.serves(0, disjoint, launch.parameters)) return Objection::UnmetAssumption;
  if (!variant.serves(launch.header.work_group_size, disjoint)) return Objection::TooManyRegisters;
  use_variant(launch, variant, own_local_bytes, facts);
  if (launch.local_bytes > facts.chip->local_bytes()) return Objection::NoRoomForMarks;
  if (variant.is_preemptible || needs_no_preemption(launch, facts.time_limits)) return std::nullopt;
  return Objection::NotProvenShort;
}

}  // namespace

void choose_variant(Launch& launch, bool disjoint, const GpuFacts& facts) {
  const u32 local_bytes = launch.local_bytes;
  launch.control =
      compiler::DispatchControl::for_work_group(launch.header.work_group_size, local_bytes);
  std::vector<Objection>& objections = launch.objections;
  for (const compiler::Variant& variant : launch.kernel->variants) {
    const std::optional<Objection> objection =
        try_variant(launch, variant, disjoint, local_bytes, facts);
    if (!objection) return;
    objections.push_back(*objection);
  }

  // A kernel without a long loop has no preemptible code, and then a variant needs no proof.
  objections.erase(std::ranges::find(objections, Objection::NotProvenShort), objections.end());
  if (objections.size() == launch.kernel->variants.size()) {
    throw GpuError({Failure::Kind::OutOfResources,
                    "a work-group of this size needs more registers than a SIMD has"});
  }
  use_variant(launch, launch.kernel->variants[objections.size()], local_bytes, facts);
}

}  // namespace r600cl::runtime
