// A launch should not pay for what only other launches need: unusual sizes, buffers that overlap,
// or a group so large that it leaves each work-item few registers. So those get code of their own,
// where the code differs at all. Likewise a launch that is proven short does without preemption.
#include "compiler/backend/pipeline/variants.h"

#include <algorithm>

#include <fmt/format.h>

#include "compiler/backend/analysis/divergence.h"
#include "compiler/backend/error.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/machine/generate.h"
#include "compiler/backend/pipeline/assume.h"
#include "compiler/backend/pipeline/pipeline.h"
#include "compiler/backend/pipeline/time_bound.h"
#include "compiler/binary/preemption.h"

namespace r600cl::backend {
namespace {

using compiler::Variant;

// What the wavefronts of one group may take of a SIMD's registers.
constexpr u32 kGprsPerGroup = 240;

// In instructions. Beside more than these, preemption costs next to nothing at run time, and
// leaving it out is not worth the build time of a second translation.
constexpr size_t kLargestToBuildTwice = 3000;

constexpr std::string_view kUsual = "usual";
constexpr std::string_view kDisjoint = "disjoint";
constexpr std::string_view kGeneral = "general";

Variant generate(const ir::Function& function, const Options& options, std::string_view name,
                 u32 group_size) {
  const hw::Chip& chip = hw::chip_of(options.family);
  const u32 max_gprs = std::min(kGprsPerGroup / chip.budget_waves(group_size), machine::kMaxGprs);
  Variant variant = machine::generate(
      function,
      {.family = options.family,
       .max_gprs = max_gprs,
       .controls = options.controls,
       .heading = fmt::format("{}, {}{} for groups of {}", function.name, name,
                              function.is_preemptible ? " and preemptible" : "", group_size)});
  const u32 waves =
      std::min(kGprsPerGroup / variant.gprs, chip.stack_entries / std::max(variant.stack_size, 1U));
  variant.max_group_size = std::min(waves * chip.budget_lanes(), compiler::kMaxGroupSize);
  if (variant.max_group_size < group_size)
    throw InternalError("the code does not fit a work-group");
  describe(function, chip, variant);
  return variant;
}

// One specialisation of the kernel. They are tried in order, and the last serves every launch.
struct Candidate {
  ir::Function function;
  Launches launches;
  std::vector<compiler::ParameterLimit> limits;
  bool is_rare = false;  // it serves only launches whose buffers overlap
  bool is_first = false;
  bool is_last = false;
};

// For groups of any size, each twice as large as the one before; rare code gets only the largest.
void add_sizes(std::vector<Variant>& variants, Candidate candidate, const Options& options,
               bool preemptible) {
  constexpr u32 kUsualGroup = 64;
  finish(candidate.function, options, candidate.launches, preemptible);
  for (u32 size = candidate.is_rare ? options.max_group_size : kUsualGroup;;) {
    Variant& variant =
        variants.emplace_back(generate(candidate.function, options, candidate.launches.name,
                                       std::min(size, options.max_group_size)));
    variant.assumes_disjoint_buffers = candidate.launches.disjoint;
    variant.limits = candidate.limits;
    if (variant.max_group_size >= options.max_group_size) return;
    size = std::bit_ceil(variant.max_group_size + 1);
  }
}

void add(std::vector<Variant>& variants, const Candidate& candidate, const Options& options) {
  const ir::Function& function = candidate.function;
  size_t size = 0;
  ir::for_each_block(function.body, [&](const ir::Block& b) { size += b.instructions.size(); });
  const bool is_long = std::ranges::any_of(function.body, ir::has_long_loop);
  const bool is_bounded = !is_long || (can_be_bounded(function) && size <= kLargestToBuildTwice);
  if (is_bounded) add_sizes(variants, candidate, options, false);
  // Preemptible code also serves where a drain finds no room in local memory.
  const bool is_needed = is_long
                             ? !is_bounded || candidate.is_first || candidate.is_last
                             : candidate.is_last && first_divergent_barrier(function) != nullptr;
  if (is_needed) add_sizes(variants, candidate, options, true);
}

// Whether a fetch is invariant only tells the scheduler that it may pass stores. A fetch that could
// gain by that differs in more: it is uncached in the other. Formulas for trips do not show in
// code.
bool are_alike(ir::Region a, ir::Region b) {
  for (ir::Region* body : {&a, &b}) {
    ir::for_each_instruction(*body, [](ir::Instruction& instruction) {
      if (auto* fetch = instruction.as<ir::Fetch>()) fetch->invariant = false;
    });
    ir::for_each_node(*body, [](ir::Node& node) {
      if (auto* loop = std::get_if<ir::Loop>(&node)) loop->counted.reset();
    });
  }
  return a == b;
}

}  // namespace

void describe(const ir::Function& function, const hw::Chip& chip, Variant& variant) {
  ir::for_each_instruction(function.body, [&](const ir::Instruction& instruction) {
    const auto* fetch = instruction.as<ir::Fetch>();
    variant.uses_uncached_view |=
        fetch != nullptr && fetch->resource == compiler::kUncachedSlabResource;
  });
  if (function.saved_bytes > compiler::kMaxSavedBytes)
    throw Unsupported("too many values are live across its loops");
  variant.time = bound_time(function, variant.code, chip);
  variant.is_preemptible = function.is_preemptible;
  variant.saves_local_memory = function.saves_local_memory;
  variant.has_local_marks = function.has_local_marks;
  variant.saved_bytes = function.saved_bytes;
}

std::vector<Variant> make_variants(ir::Function function, const Options& options) {
  prepare(function, options);
  ir::Function usual = function;
  ir::Function disjoint = function;
  Wishes wishes = specialise(function, options, {kGeneral});
  if (options.controls.skips(kDisjoint)) {
    disjoint = function;
  } else {
    wishes = specialise(disjoint, options, {kDisjoint, true});
  }
  const bool cares_for_overlap = !are_alike(function.body, disjoint.body);

  std::vector<Candidate> candidates;
  const std::vector<compiler::ParameterLimit> limits = assume_usual_launch(usual, options, wishes);
  if (!limits.empty() && !options.controls.skips(kUsual)) {
    const Launches launches{kUsual, cares_for_overlap};
    specialise(usual, options, launches);
    if (!are_alike(usual.body, disjoint.body))
      candidates.push_back({std::move(usual), launches, limits});
  }
  if (cares_for_overlap) candidates.push_back({std::move(disjoint), {kDisjoint, true}, {}});
  candidates.push_back(
      {.function = std::move(function), .launches = {kGeneral}, .is_rare = cares_for_overlap});
  candidates.front().is_first = candidates.back().is_last = true;

  std::vector<Variant> variants;
  for (const Candidate& candidate : candidates) add(variants, candidate, options);
  return variants;
}

std::vector<std::string_view> skippable_names() {
  std::vector<std::string_view> names{kUsual, kDisjoint};
  const auto add = [&](const auto& passes) {
    for (const auto& pass : passes) {
      if (pass.optional) names.push_back(pass.name);
    }
  };
  add(all_passes());
  add(machine::all_passes());
  return names;
}

std::vector<std::string_view> listable_names() {
  std::vector<std::string_view> names{"import"};
  for (const Pass& pass : all_passes()) names.push_back(pass.name);
  for (const machine::Pass& pass : machine::all_passes()) names.push_back(pass.name);
  return names;
}

}  // namespace r600cl::backend
